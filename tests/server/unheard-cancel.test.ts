import { expect, test } from 'vitest';
import { serve } from '../support/in-process.ts';

async function cancelledOutOfTouch() {
  const first = await serve();
  await (await first.starter()).send({ atSeconds: 1 });
  const second = await first.restart();
  expect(await second.call('POST /jobs/j1/cancel')).toMatchObject({ status: 200 });
  const server = await second.restart();
  const headline = { text: expect.stringContaining('may still run on'), tone: 'warning' };
  expect(await server.job()).toMatchObject({ state: 'cancelled', exitCode: null, headline });
  return server;
}

test('a job that is cancelled out of touch is told when its starter returns', async () => {
  const server = await cancelledOutOfTouch();
  const starter = await server.starter();
  await expect.poll(() => starter.commands).toContainEqual({ kind: 'cancel' });
  await starter.end(9, 143, true);
  expect(await server.job()).toMatchObject({ state: 'cancelled', exitCode: 143, headline: { tone: 'info' } });
});

test('if it had ended by itself before, that end stands', async () => {
  const server = await cancelledOutOfTouch();
  await (await server.starter({ live: false })).end(2, 0);
  expect(await server.job()).toMatchObject({ state: 'succeeded', exitCode: 0 });
});

test('of several tasks, those in touch are told, and the job ends with them', async () => {
  const server = await serve();
  const [near, far] = [
    await server.starter({ starter: 'near', task: { index: 0, count: 2 } }),
    await server.starter({ starter: 'far', host: 'far-host', task: { index: 1, count: 2 } }),
  ];
  far.socket.close();
  await expect.poll(() => server.job()).toMatchObject({ connected: false });
  await server.call('POST /jobs/j1/cancel');
  expect([near.commands.at(-1), (await server.job()).state]).toEqual([{ kind: 'cancel' }, 'running']);
  await near.end(2, 143, true);
  expect(await server.job()).toMatchObject({
    state: 'cancelled',
    headline: { text: expect.stringContaining('far-host') },
  });
});
