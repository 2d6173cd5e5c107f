// The server's disk, as its operator meets it.
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, statSync } from 'node:fs';
import { describe, test } from 'vitest';
import { emptyPlace } from '../support/vitest.ts';

describe.concurrent('the store', () => {
  test('is backed up while it serves, and restored in another home, which remembers how long to keep', async (context) => {
    const { expect } = context;
    const [place, other] = [emptyPlace(context), emptyPlace(context)];
    await place.serve();
    const job = place.job(['sh', '-c', 'exit 3']);
    await job.done;
    expect((await place.scansion(['backup', 'home/scansion.duckdb']).done).stderr).toContain('the store itself');
    expect((await place.scansion(['backup', 'copy']).done).stdout).toMatch(/^Wrote copy/);
    expect(statSync(place.path('copy')).mode & 0o077).toBe(0);

    mkdirSync(other.home);
    copyFileSync(place.path('copy'), other.path('home/scansion.duckdb'));
    expect((await other.scansion(['serve', '--max-disk', '4']).done).stderr).toContain('--max-disk');
    await other.serve({ flags: ['--keep-days', '0.000000001'] });
    await expect.poll(() => other.get(`/jobs/${job.name}`)).toMatchObject({ exitCode: 3, foldedSeconds: 8 });
    expect(Number(other.read('home/keep-days'))).toBe(1e-9);
  });

  test('on a full disk says so, and takes what waited once there is room', async (context) => {
    const { expect } = context;
    const place = emptyPlace(context);
    const unshare = ['--mount', ...(process.getuid() === 0 ? [] : ['--map-root-user'])];
    const mount = 'mkdir -p small && mount -t tmpfs -o size=16m,mode=700 small small';
    if (spawnSync('unshare', [...unshare, 'sh', '-c', mount], { cwd: place.directory }).status !== 0) {
      context.skip('needs the right to make a mount namespace');
    }
    const script = `${mount}; SCANSION_HOME=small $S serve --port 0 & trap 'kill $!; wait' EXIT
      read line; cat /dev/zero >small/filler; echo filled; read line; rm small/filler; read line`;
    const server = place.start('unshare', [...unshare, 'bash', '-c', script], {
      env: { SCANSION_TOKEN: 'the-token-of-this-test' },
    });
    context.onTestFinished(() => void server.child.stdin.end());
    await server.says('http://');
    const env = { SCANSION_URL: new URL(server.stdout.trim()).origin, SCANSION_TOKEN: 'the-token-of-this-test' };
    const show = async () =>
      JSON.parse((await place.scansion(['show', 'chatty', '--json'], { env }).done).stdout || '{}');
    server.child.stdin.write('\n');
    await server.says('filled');

    const job = place.scansion(['run', '--name', 'chatty', '--log', '--', 'sh', '-c', 'seq 9000; read line; exit 4'], {
      env,
    });
    await expect.poll(() => server.stderr).toContain('No space left');
    const refused = await place.scansion(['submit', '--', 'echo', 'x'.repeat(9000)], { env }).done;
    expect(refused.stderr).toMatch(/could not write to its store.*No space left.*Check its disk/);
    server.child.stdin.write('\n');
    await expect.poll(show, { interval: 500 }).toMatchObject({ state: 'running' });
    job.child.stdin.end('\n');
    expect((await job.done).code).toBe(4);
    const headers = { authorization: `Bearer ${env.SCANSION_TOKEN}` };
    const { text } = await (await fetch(`${env.SCANSION_URL}/api/v1/jobs/chatty/output`, { headers })).json();
    expect(text).toBe(job.stdout);
    server.child.stdin.end();
    await server.done;
  });
});
