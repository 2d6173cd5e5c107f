// Tasks that sleep gain from more workers however busy the machine is.
import { readFileSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findProgram, need } from '../support/programs.ts';
import { AFFINITY, among, field, servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const workers = (job) => field(job, ({ knobs }) => knobs?.find(({ name }) => name === 'workers')?.value);
const tune = (job, setting, ...flags) => place.scansion(['tune', job.name, setting, ...flags]).done;
const cancel = (job) => place.scansion(['cancel', job.name]).done;

async function runningTasks(job) {
  const { pid } = (await job.show()).processes.find(({ program }) => program === 'xargs');
  return readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').length - 1;
}

test('an xargs deep in a script is found, advised, tuned and judged', async () => {
  const job = place.job(['sh', '-c', 'yes 0.3 | (xargs -P 2 -n 1 sleep; :)']);
  await field(job, ({ recommendation }) => recommendation).toMatchObject({ knob: 'workers', from: 2, to: 8 });
  expect((await place.scansion(['show', job.name]).done).stdout).toMatch(
    /always taken.*\n.*scansion tune \w+ workers=8/,
  );
  const action = JSON.parse((await tune(job, 'Workers=6', '--wait', '--json', '--why', 'trying')).stdout);
  expect(action).toMatchObject({ knob: 'workers', from: 2, to: 6, who: 'operator', why: 'trying', verdict: 'helped' });
  await expect.poll(() => runningTasks(job)).toBe(6);
  await tune(job, 'workers=1');
  await workers(job).toBe(1);
  await expect.poll(() => runningTasks(job)).toBe(1);
  await cancel(job);
  expect(await job.show()).toMatchObject({ pattern: 'farm', findings: among('too-few-workers', '/Pattern/xargs') });
});

test('an xargs that waits on a pipe keeps all its input, and each item is done once', async () => {
  const job = place.job(['sh', '-c', `cat | xargs -P 1 -n 1 sh -c 'sleep 0.05; echo $0'`]);
  await workers(job).toBe(1);
  expect((await tune(job, 'workers=5')).stderr).toContain('interleave');
  await field(job, ({ knobs }) => knobs[0]).toMatchObject({ value: 1, requested: 5 });
  const items = Array.from({ length: 120 }, (_, index) => String(index));
  job.child.stdin.write(`${items.slice(0, 60).join('\n')}\n`);
  await workers(job).toBe(5);
  await tune(job, 'workers=2');
  job.child.stdin.end(`${items.slice(60).join('\n')}\n`);
  const { code, stdout } = await job.done;
  expect([code, stdout.trim().split('\n').sort()]).toEqual([0, items.sort()]);
});

test('a bad setting gets a message, and the job is left alone', async () => {
  const job = place.job(['sh', '-c', 'yes 0.3 | xargs -P 3 -n 1 sleep']);
  await workers(job).toBe(3);
  for (const [setting, message] of [
    ['workers=0', /from 1 to \d+/],
    ['workers=100000', /from 1 to \d+/],
    ['workers=2.5', /whole number/],
    ['threads=2', /workers/],
    ['workers', /KNOB=NUMBER/],
  ]) {
    expect(await tune(job, setting)).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  }
  expect(await job.show()).toMatchObject({
    state: 'running',
    actions: [],
    knobs: [{ value: 3, requested: 3 }, AFFINITY],
  });
  await cancel(job);
});

test('an xargs with no -P has advice and no knob', async () => {
  const job = place.job(['sh', '-c', 'yes 0.3 | xargs -n 1 sleep']);
  await field(job, ({ advice }) => advice ?? '').toMatch(/rely on their order.* -P 4\./);
  expect(await job.show()).toMatchObject({ pattern: 'farm', knobs: [AFFINITY], recommendation: null });
  await cancel(job);
});

test("an xargs that is not GNU's is never signalled", async (context) => {
  need(context, 'busybox');
  symlinkSync(findProgram('busybox'), place.path('xargs'));
  const job = place.job(['sh', '-c', 'yes 0.3 | ./xargs -P 2 -n 1 sleep']);
  await field(job, ({ advice }) => advice ?? '').toContain('cannot be changed while it runs');
  expect((await tune(job, 'workers=4')).code).toBe(1);
  expect(await job.show()).toMatchObject({ state: 'running', knobs: [AFFINITY] });
  await cancel(job);
});

test('tasks too short to count are measured by their bytes', async () => {
  const job = place.job(['sh', '-c', 'yes /etc/passwd | xargs -P 1 -n 1 cat >/dev/null']);
  await expect.poll(async () => (await place.series(job.name, 'farm.bytesPerSecond')).length).toBeGreaterThan(2);
  await cancel(job);
  expect(Math.max(...(await place.series(job.name, 'farm.bytesPerSecond')))).toBeGreaterThan(0);
  expect(await place.series(job.name, 'farm.taskSeconds')).toEqual([]);
});

test('a child that xargs inherited is not a worker', async () => {
  const job = place.job(['bash', '-c', 'sleep 100 & exec xargs -P 2 -n 1 sleep < <(yes 0.2)']);
  await field(job, ({ recommendation }) => recommendation).toMatchObject({ from: 2 });
  expect(Math.max(...(await place.series(job.name, 'farm.busyWorkers')))).toBeLessThan(2.5);
  await cancel(job);
});

test.for([
  ["timeout 100 sh -c 'yes 0.3 | xargs -P 2 -n 1 sleep'", 1],
  ["bash -c 'set -m; yes 0.3 | xargs -P 2 -n 1 sleep; :'", 0],
])('on a pipe, there is a knob only if its parent would not notice a stop: %s', async ([line, knobs]) => {
  const job = place.job(['sh', '-c', line]);
  await field(job, ({ findings }) => findings?.length).toBe(1);
  expect((await job.show()).knobs).toHaveLength(knobs + 1);
  await cancel(job);
});

test('an xargs that gave one task all its input is told of -n, and has no knob', async () => {
  const job = place.job(['sh', '-c', 'echo 50 50 | xargs -P 1 sleep']);
  await field(job, ({ advice }) => advice ?? '').toContain('-n 1 -P');
  expect((await job.show()).knobs).toMatchObject([AFFINITY]);
  await cancel(job);
});

test('a job of one second gets no finding', async () => {
  const job = place.job(['sh', '-c', 'echo 0.3 0.3 0.3 | xargs -P 1 -n 1 sleep']);
  await job.done;
  expect(await job.show()).toMatchObject({ findings: [], recommendation: null, advice: null });
});

test('a plain user can tune too', async () => {
  const run = place.asPlainUser(`$S run --quiet --name theirs -- sh -c 'yes 0.2 | xargs -P 2 -n 1 sleep'`);
  const job = { name: 'theirs', show: () => place.get('/jobs/theirs') };
  await workers(job).toBe(2);
  await tune(job, 'workers=4');
  await workers(job).toBe(4);
  await cancel(job);
  expect((await run.done).code).toBe(143);
});

test('a knob starts with the value of --set, and no action is recorded', async () => {
  const job = place.job(['sh', '-c', 'yes 0.3 | xargs -P 2 -n 1 sleep'], { flags: ['--set', 'workers=5'] });
  await workers(job).toBe(5);
  await expect.poll(() => runningTasks(job)).toBe(5);
  expect((await job.show()).actions).toEqual([]);
  await cancel(job);
});
