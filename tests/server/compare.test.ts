import type { Comparison } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { work } from '../support/farm-frames.ts';
import { serve } from '../support/in-process.ts';

test('runs are paired by name, and the tasks that they did tell the same work from less work', async () => {
  const server = await serve();
  const run = async (job: string, workers: number, seconds: number, name = 'squeeze') => {
    const starter = await server.starter({ job, name, command: ['xargs', '-P', String(workers), 'xz'] });
    await work(starter, workers, 1, seconds);
    await starter.end(seconds);
  };
  await run('slow', 1, 20);
  await run('stranger', 1, 10, 'other');
  await run('quick', 2, 10);
  expect(await server.get('/jobs/squeeze/previous')).toEqual({ id: 'slow' });
  expect(await server.get('/jobs/slow/previous')).toEqual({ id: null });

  const tuned = await server.get<Comparison>('/jobs/squeeze/compare/slow');
  expect(tuned).toMatchObject({ a: { id: 'slow' }, b: { id: 'quick' }, outcome: 'faster', speedUp: 2 });
  expect(tuned.figures).toContainEqual(expect.objectContaining({ name: 'Tasks seen', a: 40, b: 40 }));
  expect(tuned.settings[0]).toMatchObject({ name: 'workers', a: '1', b: '2' });
  expect(tuned.findings).toContainEqual(expect.objectContaining({ id: 'too-few-workers', change: 'gone' }));

  const less = await server.get<Comparison>('/jobs/stranger/compare/slow');
  expect(less).toMatchObject({
    outcome: 'not-comparable',
    headline: { text: expect.stringContaining('at least 20 tasks against at least 40') },
  });
  expect((await server.call('GET /jobs/slow/compare/none')).status).toBe(404);
});
