import { setImmediate } from 'node:timers/promises';
import { STARTERS_NAMESPACE } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { connected, serve, TOKEN } from '../support/in-process.ts';
import { TestStarter } from '../support/test-starter.ts';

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

test('a starter that returns at the very moment of the cancel is told', async () => {
  const server = await serve();
  for (let turns = 0; turns < 16; turns++) {
    const job = `racing-${turns}`;
    (await server.starter({ job })).socket.disconnect();
    await expect.poll(async () => (await server.job(job)).connected, { interval: 5 }).toBe(false);
    const starter = new TestStarter(await connected(server.dial(STARTERS_NAMESPACE, { auth: { token: TOKEN } })));
    const cancelled = server.post(`/jobs/${job}/cancel`);
    for (let turn = 0; turn < turns; turn++) await setImmediate();
    await Promise.all([starter.hello({ job }), cancelled]);
    await expect.poll(() => starter.commands, { interval: 5 }).toContainEqual({ kind: 'cancel' });
  }
});
