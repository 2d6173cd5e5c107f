import { expect, test } from 'vitest';
import { work } from '../support/farm-frames.ts';
import { serve, withStoreOfFormat } from '../support/in-process.ts';

test('a store of format 1 opens whole, and its running job goes on', async () => {
  const options = withStoreOfFormat(1);
  const server = await serve(options);
  const bucketsOf = async (job: string, metric: string) =>
    (await server.get(`/jobs/${job}/chart`)).series.find((one) => one.metric === metric).buckets;

  const { jobs } = await server.get('/jobs');
  expect(Object.fromEntries(jobs.map(({ name, state }) => [name, state]))).toEqual({
    folded: 'failed',
    tuned: 'succeeded',
    long: 'succeeded',
    steady: 'succeeded',
    running: 'running',
    queued: 'queued',
  });
  expect(await server.job('tuned')).toMatchObject({
    findings: expect.arrayContaining([expect.objectContaining({ id: 'too-few-workers' })]),
    actions: [{ knob: 'workers', from: 1, to: 2, verdict: 'helped', measuredGain: expect.closeTo(2, 1) }],
  });
  expect(await server.get('/jobs/tuned?atSeconds=10')).toMatchObject({ recommendation: { to: 2 }, actions: [] });
  expect((await bucketsOf('tuned', 'farm.taskDeviationSeconds'))[149]).toEqual([150, 0.01, 0.01, 0.01]);
  expect((await server.get('/jobs/tuned/output')).text).toBe('żółć\n');
  expect((await server.get('/jobs/tuned/lanes')).lanes).toEqual([[[0, 150.25, 150.75, 1, 0.5]]]);
  expect((await server.get('/jobs/tuned/needs')).next).toMatchObject({ runCount: 1 });
  expect((await bucketsOf('long', 'load'))[1]).toEqual([16, Math.PI, Math.PI, Math.PI]);
  expect((await bucketsOf('steady', 'farm.taskSeconds'))[19]).toEqual([20, 0.5, 0.5, 0.5]);
  expect((await bucketsOf('folded', 'cpu.cores'))[1]).toEqual([8, 1, 1, 1]);
  expect(await server.get('/rules/mine')).toMatchObject({ text: expect.stringContaining('Too many.') });
  expect(JSON.stringify(await server.get('/tokens'))).toContain('"wall"');

  const starter = await server.starter({ job: 'running', name: 'running', nowSeconds: 130 });
  expect(starter.lastSeq).toBe(130);
  await work(starter, 1, 131, 135);
  expect(await bucketsOf('running', 'cpu.cores')).toHaveLength(135);
});
