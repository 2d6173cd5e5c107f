import {
  type Chart,
  FARM_FOCUS,
  type HostNow,
  hostFocus,
  type Job,
  type JobPage,
  LIMITS,
  type Output,
} from '@scansion/protocol';
import { expect, test } from 'vitest';
import { serve } from '../support/in-process.ts';
import type { TestStarter } from '../support/test-starter.ts';

const cpu = (atSeconds: number, cores: number) => ({
  atSeconds,
  samples: { [hostFocus('box')]: { 'cpu.cores': cores } },
});
const timesOf = (chart: Chart | undefined) => chart?.series[0]?.buckets.map(([atSeconds]) => atSeconds);

async function sendSeconds(starter: TestStarter, count: number, coresAt: (second: number) => number) {
  const frames = Array.from({ length: count }, (_, index) => cpu(index + 1.002, coresAt(index + 1)));
  while (frames.length > 0) await starter.send(...frames.splice(0, LIMITS.framesPerBatch));
}

test('jitter makes no gap in a chart, and a real gap stays one', async () => {
  const server = await serve();
  const starter = await server.starter();
  await starter.send(...[1.003, 1.999, 3.001, 3.998, 9.002].map((atSeconds) => cpu(atSeconds, 1)));
  await starter.send({ atSeconds: 10, samples: { [FARM_FOCUS]: { 'farm.workers': 1 }, '/Other': { x: 1 } } });
  const chart = await server.get<Chart>('/jobs/j1/chart');
  expect(chart.series.map(({ focus }) => focus)).toEqual([hostFocus('box'), FARM_FOCUS]);
  expect(timesOf(chart)).toEqual([1, 2, 3, 4, 9]);
});

test('zooming out keeps peaks, and zooming in finds them', async () => {
  const server = await serve();
  await sendSeconds(await server.starter(), 2500, (second) => (second === 1234 ? 9 : 1));
  const whole = await server.get<Chart>('/jobs/j1/chart');
  expect(whole.bucketSeconds).toBe(4);
  expect(whole.series[0]?.buckets.filter((bucket) => bucket[3] > 1)).toEqual([[1232, 1, 3, 9]]);
  const zoomed = await server.get<Chart>('/jobs/j1/chart?fromSeconds=1000&toSeconds=1999');
  expect([zoomed.bucketSeconds, timesOf(zoomed)?.length]).toEqual([1, LIMITS.chartBuckets]);
  expect(zoomed.series[0]?.buckets).toContainEqual([1234, 9, 9, 9]);
  expect((await server.call('GET /jobs/j1/chart?fromSeconds=5&toSeconds=1')).status).toBe(400);
});

test('jobs are paged, running first and then newest, and searched as plain text', async () => {
  const server = await serve();
  const running = await server.starter({ job: 'old', name: 'Żółć', nowSeconds: 99_000, labels: { team: '50%' } });
  await running.send({ atSeconds: 7 });
  const ids = Array.from({ length: LIMITS.jobsPerPage + 1 }, (_, index) => `run-${index}`);
  await Promise.all(ids.map(async (job, age) => (await server.starter({ job, nowSeconds: age * 100 })).end(1)));
  const list = async (query: string) => (await server.get<JobPage>(`/jobs?${query}`)).jobs.map(({ id }) => id);
  expect([...(await list('')), ...(await list('page=2'))]).toEqual(['old', ...ids]);
  expect(await server.get<JobPage>('/jobs?page=3')).toEqual({ jobs: [], total: ids.length + 1 });
  for (const search of ['żÓŁ', '%', 'TEAM=50'])
    expect(await list(`search=${encodeURIComponent(search)}`)).toEqual(['old']);
  expect(await list('search=xargs+xz&state=running')).toEqual(['old']);
  expect((await server.get<JobPage>('/jobs')).jobs[0]?.totals.wallSeconds).toBe(7);
  expect((await server.job('squeeze')).id).toBe('run-0');
});

test('only the last of a long output is shown, cut between characters', async () => {
  const server = await serve();
  const starter = await server.starter();
  const output = '😀'.repeat(LIMITS.outputCharsPerFrame / 2);
  for (let atSeconds = 1; atSeconds <= 5; atSeconds++) await starter.send({ atSeconds, output });
  await starter.send({ atSeconds: 6, output: '!' });
  const { cut, text } = await server.get<Output>('/jobs/j1/output');
  expect([cut, text === `${'😀'.repeat(LIMITS.outputCharsShown / 2 - 1)}!`]).toEqual([true, true]);
});

test('a viewer waits for a job that does not exist yet, and follows it', async () => {
  const server = await serve();
  const viewer = server.viewer();
  viewer.watch('job', { kind: 'job', job: 'squeeze' });
  viewer.watch('list', { kind: 'jobs' });
  const latest = () => viewer.updates<Job>('job').at(-1);
  await expect.poll(latest).toMatchObject({ code: 'not-found' });
  const starter = await server.starter();
  await expect.poll(latest).toMatchObject({ id: 'j1', connected: true });
  await starter.send({ atSeconds: 4 });
  await expect.poll(() => viewer.updates<JobPage>('list').at(-1)?.jobs[0]?.totals.wallSeconds).toBe(4);
  starter.socket.close();
  await expect.poll(latest).toMatchObject({ state: 'running', connected: false });
  await (await server.starter({ live: false })).end(5);
  await expect.poll(() => viewer.updates<JobPage>('list').at(-1)?.jobs[0]?.state).toBe('succeeded');
  expect(viewer.frames.map(({ number }) => number)).toEqual(viewer.frames.map((_, index) => index + 1));
});

test('charts and output come as a snapshot, then as deltas', async () => {
  const server = await serve();
  const starter = await server.starter();
  await sendSeconds(starter, 20, () => 1);
  await starter.send({ atSeconds: 20.5, output: 'one ' });
  const viewer = server.viewer();
  viewer.watch('chart', { kind: 'chart', job: 'j1' });
  viewer.watch('output', { kind: 'output', job: 'j1' });
  const chart = () => viewer.updates<Chart>('chart').at(-1);
  await expect.poll(chart).toMatchObject({ sinceSeconds: 0, bucketSeconds: 1 });

  await starter.send({ ...cpu(21.001, 2), output: 'two' });
  await expect.poll(() => timesOf(chart())).toEqual([20, 21]);
  expect(chart()?.sinceSeconds).toBe(20);
  await expect
    .poll(() => viewer.updates<Output>('output'))
    .toEqual([
      { cut: false, continues: false, text: 'one ' },
      { cut: false, continues: true, text: 'two' },
    ]);

  await starter.send(cpu(5, 3));
  await expect.poll(() => chart()?.series[0]?.buckets).toContainEqual([5, 1, 2, 3]);
  await starter.send(cpu(1000, 1));
  await expect.poll(chart).toMatchObject({ sinceSeconds: 0, bucketSeconds: 2 });
});

test('a viewer that does not acknowledge is sent nothing more, then one frame with the latest', async () => {
  const server = await serve();
  const starter = await server.starter();
  const [slow, quick] = [server.viewer(), server.viewer()];
  slow.held = [];
  slow.watch('job', { kind: 'job', job: 'j1' });
  await expect.poll(() => slow.frames.length).toBe(1);
  for (let atSeconds = 1; atSeconds <= 5; atSeconds++) await starter.send({ atSeconds });
  // The other viewer watches nothing, so these are heartbeats.
  const beats = quick.frames.length;
  await expect.poll(() => quick.frames.length).toBeGreaterThan(beats + 1);
  expect(slow.frames).toHaveLength(1);
  slow.held[0]?.();
  await expect.poll(() => slow.frames[1]?.updates).toMatchObject([{ reply: { data: { totals: { wallSeconds: 5 } } } }]);
});

test('a bad topic, or one too many, is refused alone', async () => {
  const viewer = (await serve()).viewer();
  viewer.socket.emit('watch', 7, null).emit('watch', 'bad', { kind: 'weather' });
  for (let index = 0; index <= 32; index++) viewer.watch(`host${index}`, { kind: 'host' });
  await expect.poll(() => viewer.updates('host32')).toMatchObject([{ code: 'too-large' }]);
  expect(viewer.updates('bad')).toMatchObject([{ code: 'bad-input' }]);
  await expect.poll(() => viewer.updates<HostNow>('host0').length).toBeGreaterThan(1);
});
