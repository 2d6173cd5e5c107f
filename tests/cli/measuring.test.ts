import { copyFileSync, existsSync, mkdirSync, rmdirSync, writeFileSync } from 'node:fs';
import { programFocus } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { MiB, servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const BURN = `awk 'BEGIN { for (i = 0; i < 400000; i++) x += i }'`;
const latest = async (job, metric, focus) => (await place.series(job.name, metric, focus)).at(-1);
const end = async (job) => {
  await place.scansion(['cancel', job.name]).done;
  return job.show();
};

test('300 brief children: the CPU total never falls, and ends within 3% of `time`', async () => {
  const job = place.job(['bash', '-c', `TIMEFORMAT='%U %S'; time for i in $(seq 300); do ${BURN}; done`]);
  const seen = [];
  await expect
    .poll(async () => {
      const { state, totals } = await job.show();
      if (totals) seen.push(totals.cpuSeconds);
      return state;
    })
    .toBe('succeeded');
  const [user, system] = (await job.done).stderr.split(' ').map(Number);
  expect(seen).toEqual(seen.toSorted((a, b) => a - b));
  expect(Math.abs(seen.at(-1) / (user + system) - 1)).toBeLessThan(0.03);
  const { programs, totals } = await job.show();
  expect(programs.reduce((sum, { cpuSeconds }) => sum + cpuSeconds, 0)).toBeCloseTo(totals.cpuSeconds, 1);
});

test('a parent with 400 MB and 8 forked sleepers needs about 400 MB', async (context) => {
  need(context, 'python3');
  const script =
    'import os, time\nb = b"x" * (400 << 20)\nfor _ in range(8):\n  if not os.fork(): break\ntime.sleep(100)';
  const job = place.job(['python3', '-c', script]);
  await expect.poll(async () => (await place.series(job.name, 'processes.count')).slice(-2)).toEqual([9, 9]);
  const errorOf = (bytes) => Math.abs(bytes / MiB - 410);
  await expect.poll(async () => errorOf(await latest(job, 'memory.bytes'))).toBeLessThan(50);
  expect(errorOf((await end(job)).totals.peakMemoryBytes)).toBeLessThan(50);
});

test.for(['', '; time.sleep(1.2)'])('a brief spike is in the peak%s', async (rest, context) => {
  need(context, 'python3');
  const job = place.job(['python3', '-c', `import time; time.sleep(1.1); b = b"x" * (200 << 20); del b${rest}`]);
  await job.done;
  expect(Math.abs((await job.show()).totals.peakMemoryBytes / MiB - 205)).toBeLessThan(20);
});

test("a tiny job is not given the starter's own size", async () => {
  const job = place.job(['true']);
  await job.done;
  expect((await job.show()).totals.peakMemoryBytes ?? 0).toBeLessThan(5 * MiB);
});

test('file cache is not need, and reading is counted', async () => {
  const script = 'head -c 200000000 /dev/zero >big; cat big >/dev/null; rm big; sleep 1.3';
  const job = place.job(['sh', '-c', script]);
  await job.done;
  expect((await job.show()).totals.peakMemoryBytes).toBeLessThan(20 * MiB);
  const [rates, spans] = await Promise.all(
    ['io.readBytesPerSecond', 'sample.seconds'].map((m) => place.series(job.name, m)),
  );
  const bytes = rates.reduce((sum, rate, index) => sum + rate * spans[index], 0);
  expect(bytes / 400e6).toBeCloseTo(1, 1);
});

test('odd names are read right, and a double fork with its own session is still the job', async () => {
  const names = ['a) b (c', 'żółć 1 2'];
  for (const name of names) copyFileSync('/bin/sh', place.path(name));
  const job = place.job([
    'sh',
    '-c',
    `mkfifo never; (setsid "./$0" -c 'read x <never' &); "./$1" -c 'read x <never'; :`,
    ...names,
  ]);
  await expect
    .poll(async () => (await job.show()).processes?.map((row) => row.program).sort())
    .toEqual([names[0], 'sh', names[1]]);
  expect(await latest(job, 'processes.count', programFocus((await job.show()).host, names[0]))).toBe(1);
  await end(job);
});

test('blocked time is split by cause', async () => {
  const job = place.job(['sh', '-c', 'yes | sleep 100 | cat']);
  const causes = ['pipeWrite', 'timer', 'pipeRead', 'child'];
  const shares = () => Promise.all(causes.map(async (cause) => Math.round(await latest(job, `blocked.${cause}`))));
  await expect.poll(shares).toEqual([1, 1, 1, 1]);
  await end(job);
});

test('a mask limits the usable cores, and threads that share a core wait for it', async (context) => {
  need(context, 'taskset', 'util-linux');
  const cpu = (await place.bash(`grep Cpus_allowed_list /proc/self/status | grep -o '[0-9]*$'`).done).stdout.trim();
  const job = place.job(['sh', '-c', `taskset -c ${cpu} sh -c 'for i in 1 2 3; do yes >/dev/null & done; wait'; :`]);
  await expect.poll(() => latest(job, 'cpu.waitingThreads')).toBeGreaterThan(1.7);
  expect(await latest(job, 'cpu.usableCores')).toBe(1);
  await end(job);
});

test('a CPU quota limits the usable cores', async (context) => {
  const isV1 = existsSync('/sys/fs/cgroup/cpu/cpu.cfs_quota_us');
  const group = `/sys/fs/cgroup/${isV1 ? 'cpu/' : ''}scansion-test-${process.pid}`;
  try {
    mkdirSync(group);
    context.onTestFinished(() => rmdirSync(group));
    writeFileSync(`${group}/${isV1 ? 'cpu.cfs_quota_us' : 'cpu.max'}`, '50000');
  } catch {
    context.skip('needs the right to make a cgroup; cgroup.test.ts covers both versions from files');
  }
  const job = place.job(['sh', '-c', `echo $$ >${group}/cgroup.procs; exec sleep 100`]);
  await expect.poll(() => latest(job, 'cpu.usableCores')).toBe(0.5);
  await end(job);
});

test('a starved sampler leaves a gap, and rates use the real time', async () => {
  const job = place.job([
    'sh',
    '-c',
    `sleep 1.5; kill -STOP $PPID; sleep 4; head -c 50000000 /dev/zero >/dev/null; kill -CONT $PPID; sleep 1.5`,
  ]);
  await job.done;
  const { series } = await place.get(`/jobs/${job.name}/chart`);
  const buckets = (metric) => series.find((each) => each.metric === metric).buckets;
  const at = buckets('sample.seconds').findIndex(([, , , longest]) => longest > 4);
  expect(buckets('sample.seconds')[at][0] - buckets('sample.seconds')[at - 1][0]).toBeGreaterThanOrEqual(4);
  expect((buckets('io.readBytesPerSecond')[at][3] * buckets('sample.seconds')[at][3]) / 50e6).toBeCloseTo(1, 1);
});

test('as a plain user: what is closed is named, and the rest is measured', async () => {
  // The kernel closes /proc for a program that its user may run but not read.
  const script = `cp /bin/sleep sealed; chmod 111 sealed; $S run --quiet --name plain -- sh -c "./sealed 2.3 & ${BURN}; wait"`;
  expect(await place.asPlainUser(script).done).toMatchObject({ code: 0, stderr: '' });
  const { unavailable, totals, processes } = await place.get('/jobs/plain');
  expect(unavailable).toEqual([expect.stringMatching(/unavailable for sealed: .*\/proc is closed/)]);
  expect(totals.cpuSeconds).toBeGreaterThan(0);
  expect(processes.map(({ program, doing }) => [program, doing])).toEqual([
    ['sh', 'child'],
    ['sealed', 'unknown'],
  ]);
});
