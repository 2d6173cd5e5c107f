import { OVERVIEW_LIMITS, type Overview } from '@scansion/protocol';
import { expect, test, vi } from 'vitest';
import { work } from '../support/farm-frames.ts';
import { serve, type TestServer } from '../support/in-process.ts';
import { TestAgent } from '../support/test-agent.ts';

const overviewOf = (server: TestServer) => expect.poll(() => server.get<Overview>('/overview'), { timeout: 20_000 });

test("a job's story is news once, and its action outlasts a restart", async () => {
  const server = await serve();
  const viewer = server.viewer(await server.newToken('viewer'));
  viewer.watch('all', { kind: 'overview' });
  const starter = await server.starter();
  await work(starter, 1, 1, 8);
  await work(starter, 1, 9, 10);
  await overviewOf(server).toMatchObject({
    counts: { running: 1, queued: 0, concerns: 1 },
    concerns: [{ kind: 'held-back', job: 'j1', recommendation: { knob: 'workers', to: 2 } }],
  });
  await server.call('POST /jobs/j1/actions', { knob: 'workers', value: 2 });
  await work(starter, 2, 11, 25);
  await starter.end(25);
  const actions = [{ name: 'squeeze', verdict: 'helped', before: { value: 2 }, after: { value: 4 } }];
  await expect
    .poll(() => viewer.updates<Overview>('all').at(-1), { timeout: 20_000 })
    .toMatchObject({ news: ['end', 'verdict', 'action', 'finding'].map((kind) => ({ kind })), concerns: [], actions });
  await overviewOf(await server.restart()).toMatchObject({ news: [], actions });
});

test('a failure needs attention until the job is run again, and so do a lost host and a job that fits none', async () => {
  const server = await serve();
  const [agent] = [await TestAgent.join(server, 'oak'), await TestAgent.join(server, 'pine', { cores: 1 })];
  await server.call('POST /jobs', { job: { name: 'mesh', command: ['true'], cores: 2 } });
  await agent.order();
  await server.call('POST /jobs', { job: { name: 'huge', command: ['true'], cores: 64 } });
  await (await server.starter()).end(1, 3);
  agent.socket.close();
  await overviewOf(server).toMatchObject({
    concerns: [
      { kind: 'host-lost', name: 'oak', job: null },
      { kind: 'never-fits', name: 'huge' },
      { kind: 'failed', name: 'squeeze', tone: 'critical' },
    ],
    match: { name: 'mesh', chosen: 'oak' },
    pool: { hostCount: 2, idleCount: 1, lostCount: 1, cores: 1, freeCores: 1 },
  });
  await server.starter({ job: 'j2' });
  await overviewOf(server).toMatchObject({ counts: { concerns: 2 } });
});

test('a failed job that is removed leaves the overview', async () => {
  const server = await serve();
  await (await server.starter()).end(1, 3);
  await overviewOf(server).toMatchObject({ concerns: [{ kind: 'failed' }] });
  await server.call('DELETE /jobs/j1');
  await overviewOf(server).toMatchObject({ concerns: [] });
});

test('a job whose measurements stop is not shown as if they were fresh', async ({ onTestFinished }) => {
  const server = await serve();
  const starter = await server.starter();
  await work(starter, 1, 1, 8);
  const now = performance.now.bind(performance);
  const later = vi.spyOn(performance, 'now').mockImplementation(() => now() + 11_000);
  onTestFinished(() => later.mockRestore());
  await overviewOf(server).toMatchObject({
    jobs: [{ isInTouch: false }],
    concerns: [{ kind: 'out-of-touch', recommendation: null }],
  });
  await work(starter, 1, 9, 9);
  await overviewOf(server).toMatchObject({ jobs: [{ isInTouch: true }] });
});

test('it counts every job, and lists only the first, with those that have a fault on top', async () => {
  const server = await serve();
  await work(await server.starter(), 1, 1, 8);
  const many = Array.from({ length: 80 }, (_, index) => server.starter({ job: `k${index}`, name: `job ${index}` }));
  await Promise.all((await Promise.all(many)).slice(40).map((starter) => starter.end(1, 1)));
  await overviewOf(server).toMatchObject({ counts: { running: 41, concerns: 41 } });
  const { jobs, concerns, news } = await server.get<Overview>('/overview');
  expect({ jobs: jobs.length, concerns: concerns.length, news: news.length }).toEqual({
    jobs: OVERVIEW_LIMITS.jobs,
    concerns: OVERVIEW_LIMITS.concerns,
    news: OVERVIEW_LIMITS.news,
  });
  expect(jobs[0].id).toBe('j1');
});
