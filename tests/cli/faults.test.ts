// Faults on the job's host: a starter that is killed, a link that is cut, a full disk and a damaged spool.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import fc from 'fast-check';
import { describe, test } from 'vitest';
import { stateOf } from '../support/processes.ts';
import { need } from '../support/programs.ts';
import { AFFINITY, servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const remote = (home, url = place.url) => ({
  SCANSION_URL: url,
  SCANSION_TOKEN: place.token,
  SCANSION_HOME: place.path(home),
});

/** A proxy that can be cut now, or just before or after the server says some text. */
async function startLink({ onTestFinished }) {
  const pairs = new Set();
  const link = { isUp: true };
  link.cut = () => {
    link.isUp = false;
    for (const socket of [...pairs].flat()) socket.destroy();
  };
  const proxy = createServer((near) => {
    if (!link.isUp) return near.destroy();
    const far = connect(new URL(place.url).port, '127.0.0.1');
    pairs.add([near.on('error', () => {}), far.on('error', () => {})]);
    near.pipe(far).on('end', () => near.end());
    far.on('data', (bytes) => {
      const isLast = [link.cutsBefore, link.cutsAfter].some((text) => text && bytes.includes(text));
      if (!isLast || link.cutsAfter) near.write(bytes);
      if (!isLast) return;
      Object.assign(link, { isUp: false, cutsBefore: undefined, cutsAfter: undefined });
      near.unpipe(far).resume().end();
      far.destroy();
    });
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    proxy.close();
    link.cut();
  });
  return Object.assign(link, { url: `http://127.0.0.1:${proxy.address().port}` });
}

/** Makes the starter die of SIGKILL at a call of Node's, which no outside signal could be timed to. */
function dyingAt(object, method, condition, when) {
  const path = place.path(`${place.newName()}.cjs`);
  const [call, die] = ['real.apply(on, args)', "process.kill(process.pid, 'SIGKILL')"];
  const wrapper = `(...args) => (${condition} ? (${when === 'after' && call}, ${die}) : ${call})`;
  writeFileSync(path, `const on = ${object}; const real = on.${method}; on.${method} = ${wrapper};`);
  return { NODE_OPTIONS: `--require ${path}` };
}

describe.concurrent('kill -9 of a starter', () => {
  test.for([
    ['spools', []],
    ['records', ['--record', 'killed.scansion']],
  ])(
    'that %s on another host: a paused job runs on, its output flows, and it is shown as lost',
    async ([home, flags], { expect }) => {
      const options = { flags: ['--log', ...flags], env: remote(home) };
      const job = place.job(['sh', '-c', 'echo $$; read line; echo after; echo too >&2'], options);
      await job.says('\n');
      const pid = Number(job.stdout);
      await expect.poll(job.show).toMatchObject({ connected: true });
      await place.post(`/jobs/${job.name}/pause`);
      await expect.poll(job.show).toMatchObject({ paused: true });
      job.child.stdin.write('\n');
      job.child.kill('SIGKILL');
      expect(await job.done).toMatchObject({ stdout: `${pid}\nafter\n`, stderr: 'too\n' });
      await expect.poll(job.show).toMatchObject({ state: 'lost', paused: false, exitCode: null });
    },
  );

  test('a job that is not yet released still runs', async ({ expect }) => {
    const env = dyingAt("require('node:fs')", 'openSync', '/gate-1$/.test(args[0])', 'before');
    const job = place.job(['echo', 'ran'], { env });
    expect(await job.done).toMatchObject({ signal: 'SIGKILL', stdout: 'ran\n' });
    await expect.poll(job.show).toMatchObject({ state: 'lost' });
  });

  test('at any moment of its start: the job runs to its end or not at all', async ({ expect }) => {
    for (const calls of fc.sample(fc.integer({ min: 1, max: 60 }), { seed: 9, numRuns: 4 })) {
      const isDue = `/^.proc.\\d/.test(args[0]) && (on.calls = (on.calls ?? 0) + 1) === ${calls}`;
      const env = dyingAt("require('node:fs')", 'openSync', isDue, 'before');
      const job = place.job(['sh', '-c', 'echo began; read line; echo ended'], { flags: ['--log'], env });
      // The job's input ends when the starter does, which may take with it output that it had just read.
      expect(await job.done).toMatchObject({
        signal: 'SIGKILL',
        stdout: expect.stringMatching(/^((began\n)?ended\n)?$/),
      });
    }
  });

  test('an xargs that it had stopped for a moment is continued', async ({ expect }) => {
    const env = dyingAt('process', 'kill', "args[1] === 'SIGSTOP'", 'after');
    const script = `yes 0.3 | { sh -c 'echo $$; exec xargs -P 1 -n 1 sh -c "sleep \\$0; [ ! -e enough ] || exit 255"'; }; echo over`;
    const job = place.job(['sh', '-c', script], { env });
    await expect.poll(job.show).toMatchObject({ knobs: [{ name: 'workers' }, AFFINITY] });
    await place.scansion(['tune', job.name, 'workers=2']).done;
    await job.exited;
    await expect.poll(() => stateOf(Number(job.stdout))).not.toBe('T');
    writeFileSync(place.path('enough'), '');
    await job.says('over');
  });

  test.for(['make', 'parallel'])('%s gets back the slots that tuning took', async (program, context) => {
    const { expect } = context;
    need(context, program);
    const cwd = place.path(program);
    mkdirSync(`${cwd}/running`, { recursive: true });
    const task = (name) => `[ -e over ] || { touch running/${name}; sleep 0.3; rm running/${name}; }`;
    const items = Array.from({ length: 400 }, (_, index) => `t${index}`);
    writeFileSync(`${cwd}/Makefile`, `all: ${items.join(' ')}\nt%:\n\t@${task('$@')} && [ ! -e over ]\n`);
    const parallel = ['parallel', '--will-cite', '--halt', 'now,fail=1', `${task('{}')} && [ ! -e over ]`, ':::'];
    const argv = program === 'make' ? ['make'] : [...parallel, ...items];
    const job = place.job(argv, { cwd, flags: ['--jobserver', '4'], env: { HOME: cwd } });
    const running = () => readdirSync(`${cwd}/running`).length;
    await expect.poll(job.show).toMatchObject({ knobs: [{ value: 4 }, AFFINITY] });
    await place.scansion(['tune', job.name, 'workers=1']).done;
    await expect.poll(job.show).toMatchObject({ knobs: [{ value: 1 }, AFFINITY] });
    await expect.poll(running).toBe(1);
    job.child.kill('SIGKILL');
    await expect.poll(running).toBe(4);
    writeFileSync(`${cwd}/over`, '');
    await job.done;
  });
});

describe.concurrent('a cut link', () => {
  test('loses and doubles nothing, whether it falls before a frame or before its receipt', async (context) => {
    const { expect } = context;
    const link = await startLink(context);
    const job = place.job(['cat'], { flags: ['--log'], env: remote('cut', link.url) });
    const output = async () => (await place.get(`/jobs/${job.name}/output`)).text;
    let written = '';
    for (const [index, losesReceipt] of [true, false, ...fc.sample(fc.boolean(), { seed: 9, numRuns: 2 })].entries()) {
      await expect.poll(job.show).toMatchObject({ connected: true });
      if (losesReceipt) link.cutsBefore = '"lastSeq"';
      else link.cut();
      written += `line ${index}\n`;
      job.child.stdin.write(`line ${index}\n`);
      await expect.poll(job.show).toMatchObject({ state: 'running', connected: false });
      link.isUp = true;
    }
    await expect.poll(output).toBe(written);
    job.child.stdin.end();
    expect(await job.done).toMatchObject({ code: 0, stdout: written, stderr: '' });
    await expect.poll(job.show).toMatchObject({ state: 'succeeded' });
    expect(await output()).toBe(written);
  });

  test('an action whose answer is lost is recorded once, and is taken back since nobody could judge it', async (context) => {
    const { expect } = context;
    const link = await startLink(context);
    const job = place.job(['sh', '-c', 'yes 0.3 | xargs -P 1 -n 1 sleep'], { env: remote('answer', link.url) });
    await expect.poll(async () => (await place.series(job.name, 'farm.taskSeconds')).length).toBeGreaterThan(4);
    link.cutsAfter = '"kind":"set"';
    const tuned = await place.scansion(['tune', job.name, 'workers=3']).done;
    expect(tuned).toMatchObject({ code: 1, stderr: expect.stringMatching(/did not answer.*action 1/) });
    link.isUp = true;
    await expect.poll(job.show).toMatchObject({
      knobs: [{ value: 1, requested: 1 }, AFFINITY],
      actions: [{ from: 1, to: 3 }],
      events: [{ kind: 'trial-abandoned' }],
    });
    await place.scansion(['cancel', job.name]).done;
  });
});

describe.concurrent('a full disk', () => {
  /** Runs the script with a small file system of its own at $D, which `fill` fills. */
  function onSmallDisk(context, name, script, env = {}) {
    mkdirSync(place.path(name));
    const unshare = ['--mount', ...(process.getuid() === 0 ? [] : ['--map-root-user'])];
    const mount = 'mount -t tmpfs -o size=256k,mode=700 small "$D"';
    const D = place.path(name);
    if (spawnSync('unshare', [...unshare, 'sh', '-c', mount], { env: { ...process.env, D } }).status !== 0) {
      context.skip('needs the right to make a mount namespace');
    }
    const prelude = `${mount}; fill() { cat /dev/zero >"$D/filler" 2>/dev/null; }; export -f fill`;
    return place.start('unshare', [...unshare, 'bash', '-c', `${prelude}; ${script}`], { env: { ...env, D } });
  }

  test('from the start, under the home and TMPDIR both: the job runs, and is reported live', async (context) => {
    const script = 'fill; SCANSION_HOME=$D TMPDIR=$D $S run --name full --jobserver 2 -- sh -c "echo $MAKE; exit 5"';
    const { code, stdout, stderr } = await onSmallDisk(context, 'full', script, { ...remote(''), MAKE: 'ran' }).done;
    context.expect([code, stdout, stderr]).toEqual([5, 'ran\n', context.expect.stringContaining('no space left')]);
    context.expect(await place.get('/jobs/full')).toMatchObject({ state: 'failed', exitCode: 5 });
  });

  test.for([
    ['for a while: a recording loses nothing', 'rm $D/filler', undefined],
    ['to the end: a recording keeps how the job ended', ':', 'spool-full'],
  ])('%s', async ([, last, event], context) => {
    const { expect } = context;
    const name = place.newName();
    const job = `fill; seq 3000; read line; ${last}; exit 4`;
    const script = `$S run --name ${name} --log --record $D/run -- bash -c '${job}'; cp $D/run ${name}.scansion`;
    const run = onSmallDisk(context, name, script, { SCANSION_HOME: place.path('alone') });
    await expect.poll(() => run.stderr).toContain('no space left');
    run.child.stdin.end('\n');
    expect((await run.done).stdout).toMatch(/\n3000\n$/);
    expect((await place.scansion(['import', `${name}.scansion`]).done).code).toBe(0);
    const events = event ? [{ kind: event }] : [];
    expect(await place.get(`/jobs/${name}`)).toMatchObject({ state: 'failed', exitCode: 4, events });
    if (!event) expect((await place.get(`/jobs/${name}/output`)).text).toBe(run.stdout);
  });
});

test('a damaged spool gives what it can, and is put aside unchanged', async (context) => {
  const { expect } = context;
  const link = await startLink(context);
  link.cut();
  const env = remote('damaged', link.url);
  const jobs = ['a', 'b', 'c'].map(() => place.job(['sleep', '1.2'], { env }));
  await Promise.all(jobs.map(({ done }) => done));
  const folder = place.path('damaged/spool');
  const contents = () => readdirSync(folder).map((name) => readFileSync(`${folder}/${name}`, 'utf8'));
  const changes = [
    ['"sample.seconds":', '"sample.seconds":9'],
    ['"host"', '\0\0\0\0\0\0'],
    ['recording 1', 'recording 2'],
  ];
  for (const name of readdirSync(folder)) {
    const text = readFileSync(`${folder}/${name}`, 'utf8');
    writeFileSync(
      `${folder}/${name}`,
      text.replace(...changes[jobs.findIndex((job) => text.includes(`"${job.name}"`))]),
    );
  }
  const before = contents();
  link.isUp = true;
  const { code, stderr } = await place.scansion(['jobs'], { env }).done;
  expect(code).toBe(0);
  for (const fault of [/1 damaged line.*kept as/, /first line is damaged.*kept as/, /format 2.*Upgrade/]) {
    expect(stderr).toMatch(fault);
  }
  expect(await jobs[0].show()).toMatchObject({ state: 'succeeded', events: [{ kind: 'damaged' }] });
  expect(contents()).toEqual(before);
  expect(readdirSync(folder).filter((name) => name.endsWith('.damaged'))).toHaveLength(2);
});
