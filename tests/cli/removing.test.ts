// Removing runs from a terminal, with room on the disk and without.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { describe, test } from 'vitest';
import { filesHolding } from '../support/files-holding.ts';
import { emptyPlace } from '../support/vitest.ts';

const TEXT = 'confidential';

describe.concurrent('remove', () => {
  test("takes runs by name, label and age, and leaves none of their text in the home's files", async (context) => {
    const { expect } = context;
    const place = emptyPlace(context);
    await place.serve();
    const finish = (...words) => place.scansion(words).done;
    const names = async () => (await place.get('/jobs')).jobs.map(({ name }) => name).sort();
    const run = (name, team, ...argv) =>
      place.scansion(['run', '--quiet', '--log', '--name', name, '--label', `team=${team}`, '--', ...argv]);
    const running = run('running', 'ci', 'sh', '-c', 'echo up; read line');
    await Promise.all([
      run(`${TEXT}-name`, TEXT, 'sh', '-c', `yes ${TEXT} | head -20000`).done,
      run('labelled', 'ci', 'true').done,
      run('kept', 'lab', 'echo', 'public').done,
      finish('submit', '--name', 'queued', '--', 'echo', TEXT).then(() => finish('cancel', 'queued')),
    ]);
    await expect.poll(names).toHaveLength(5);
    const { id } = await place.get(`/jobs/${TEXT}-name`);
    writeFileSync(place.path(`home/spool/${id}.abc.spool.1.damaged`), TEXT);
    expect(filesHolding(place.home, TEXT).length).toBeGreaterThan(1);

    const named = await finish('remove', `${TEXT}-name`, 'queued', 'running', 'absent');
    expect(named).toMatchObject({ code: 1, stdout: expect.stringContaining('Removed 2 runs.') });
    expect(named.stderr).toMatch(/No job has the id or name "absent".*\n.*has not ended[^\n]*\n$/);
    expect(filesHolding(place.home, TEXT)).toEqual([]);
    expect((await place.get('/jobs/kept/output')).text).toBe('public\n');

    expect((await finish('remove')).stderr).toContain('Name the jobs');
    expect((await finish('remove', '--older-than', '1')).stdout).toBe('No ended run matches.\n');
    expect((await finish('remove', '--older-than', '0', '--dry-run')).stdout).toContain('Would remove 2 runs.');
    expect((await finish('remove', '--label', 'team=ci')).code).toBe(0);
    expect(await names()).toEqual(['kept', 'running']);
    running.child.stdin.end('\n');
    expect((await running.done).code).toBe(0);
    await expect.poll(() => place.get('/jobs/running')).toMatchObject({ state: 'succeeded' });
    await finish('remove', '--older-than', '0');
    expect(await names()).toEqual([]);
  });

  test.for(['TERM', 'KILL'])('works on a full disk after a SIG%s', { timeout: 120_000 }, async (signal, context) => {
    const { expect } = context;
    const place = emptyPlace(context);
    const unshare = ['--mount', ...(process.getuid() === 0 ? [] : ['--map-root-user'])];
    const mount = 'mount -t tmpfs -o size=32m,mode=700 small small';
    mkdirSync(place.path('small'));
    if (spawnSync('unshare', [...unshare, 'sh', '-c', mount], { cwd: place.directory }).status !== 0) {
      context.skip('needs the right to make a mount namespace');
    }
    const script = `${mount}; export SCANSION_HOME=$PWD/small; trap '$S stop' EXIT
        $S serve --port 0 >link & until [ -s link ]; do sleep 0.1; done
        $S run --quiet --log --name large -- sh -c 'echo ${TEXT}; head -c 2000000 /dev/urandom | base64' >/dev/null
        $S run --quiet --log --name kept -- echo public >/dev/null
        $S jobs >/dev/null; kill -${signal} $!; wait
        cat /dev/zero >small/filler
        $S open >/dev/null
        # Now the log cannot grow either, and has a failed commit to tell of.
        truncate -s 64K small/server.log; cat /dev/zero >>small/filler; $S submit -- echo $(seq 9000)
        $S jobs --json >before && $S remove large && $S jobs --json >after
        echo over; read line`;
    const shell = place.start('unshare', [...unshare, 'bash', '-c', script]);
    await expect.poll(() => shell.stdout, { timeout: 100_000 }).toContain('over');
    try {
      const home = `/proc/${shell.pid}/cwd/small`;
      const namesIn = (file) => JSON.parse(place.read(file)).map(({ name }) => name);
      expect(shell.stdout, shell.stderr).toContain('Removed 1 run.');
      expect([namesIn('before'), namesIn('after')]).toEqual([['kept', 'large'], ['kept']]);
      await expect.poll(() => filesHolding(home, TEXT)).toEqual([]);
      await expect.poll(() => readdirSync(home).filter((name) => /spare|ready|compacted/.test(name))).toEqual([]);
      // After a kill the run was still packed tightly in the write-ahead log, and took less than an empty store does.
      if (signal === 'TERM') writeFileSync(`${home}/room`, Buffer.alloc(256 * 1024));
    } finally {
      shell.child.stdin.end('\n');
      await shell.done;
    }
  });
});
