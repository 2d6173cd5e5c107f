import type { Action } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { work } from '../support/farm-frames.ts';
import { serve, type TestServer } from '../support/in-process.ts';

async function advisedFarm() {
  const server = await serve();
  const starter = await server.starter();
  await work(starter, 1, 1, 15);
  const { recommendation } = await server.job();
  expect(recommendation).toMatchObject({ knob: 'workers', from: 1, to: 2 });
  return { server, starter, apply: { knob: 'workers', value: 2, recommendation: recommendation?.id } };
}

const tune = (server: TestServer, change: object) => server.call<Action>('POST /jobs/j1/actions', change);

test('two Applies are one action, whose trial goes on after a restart and can be undone', async () => {
  const { server, starter, apply } = await advisedFarm();
  const summary = (await server.job()).findings[0]?.summary;
  const [one, two] = await Promise.all([tune(server, apply), tune(server, apply)]);
  expect(one.body).toMatchObject({ from: 1, to: 2, who: 'operator', why: summary, verdict: 'pending' });
  expect(two).toEqual(one);
  expect(starter.commands).toEqual([{ kind: 'set', knob: 'workers', value: 2, fallback: 1 }]);

  const restarted = await server.restart();
  expect((await restarted.job()).actions).toEqual([one.body]);
  const again = await restarted.starter({ nowSeconds: 15 });
  await work(again, 2, 16, 60);
  expect((await restarted.job()).actions).toMatchObject([{ verdict: 'helped', measuredGain: expect.closeTo(2, 1) }]);
  const undo = await restarted.call<Action>(`POST /jobs/j1/actions/${one.body.id}/undo`);
  expect(undo.body).toMatchObject({ from: 2, to: 1, undoes: one.body.id });

  await again.end(61);
  const finished = await restarted.job();
  expect(finished.actions.map(({ verdict }) => verdict)).toEqual(['helped', 'inconclusive']);
  expect(await (await restarted.restart()).job()).toEqual(finished);
});

test('a change that cannot be made says why, and is not recorded', async () => {
  const { server, starter, apply } = await advisedFarm();
  const refusalOf = async (change: object) => {
    const { status, body } = await server.call('POST /jobs/j1/actions', { knob: 'workers', value: 2, ...change });
    return `${status} ${body.error.message}`;
  };
  expect(await refusalOf({ knob: 'chunk' })).toMatch(/^400 .*workers/);
  expect(await refusalOf({ value: 9 })).toMatch(/^400 .*1 to 8/);
  expect(await refusalOf({ value: 1.5 })).toMatch(/^400 .*whole/);
  expect(await refusalOf({ value: 1 })).toMatch(/^409 .*already/);
  expect(await refusalOf({ recommendation: 'stale' })).toMatch(/^409/);
  expect(starter.commands).toEqual([]);

  starter.reply = { ok: false, error: { code: 'conflict', message: 'xargs has gone.' } };
  expect(await refusalOf({})).toBe('409 xargs has gone.');
  starter.socket.close();
  await expect.poll(async () => (await server.job()).connected).toBe(false);
  expect(await refusalOf(apply)).toMatch(/^503 .*out of touch/);
  await server.starter({ nowSeconds: 500 });
  expect(await refusalOf(apply)).toMatch(/^409 .*catch up/);
  await (await server.starter()).end(16);
  expect(await refusalOf({})).toMatch(/^409 .*ended/);
  expect((await server.job()).actions).toEqual([]);
});

test.for([
  [2, { verdict: 'helped' }],
  [1, { verdict: 'inconclusive', note: expect.stringContaining('had not reached 2') }],
] as const)(
  'a change whose answer is lost is one action, judged by the %i workers that follow',
  async ([workers, end]) => {
    const { server, starter, apply } = await advisedFarm();
    starter.reply = null;
    starter.socket.on('command', () => starter.socket.close());
    const { status, body } = await server.call('POST /jobs/j1/actions', apply);
    expect(`${status} ${body.error.message}`).toMatch(/^504 .*did not answer.*action 1/);
    const again = await server.starter({ nowSeconds: 15 });
    expect((await tune(server, apply)).body).toMatchObject({ id: 1, verdict: 'pending' });
    await work(again, workers, 16, 60);
    expect((await server.job()).actions).toMatchObject([{ from: 1, to: 2, ...end }]);
  },
);

test('a change that the starter refuses leaves the pending trial and its own frames alone', async () => {
  const { server, starter, apply } = await advisedFarm();
  await tune(server, apply);
  starter.reply = { ok: false, error: { code: 'conflict', message: 'No.' } };
  await Promise.all([tune(server, { knob: 'workers', value: 3 }), work(starter, 2, 16, 16)]);
  await work(starter, 2, 17, 60);
  expect((await server.job()).actions).toMatchObject([{ to: 2, verdict: 'helped' }]);
});

test('the tuner acts only while it is on, only on fresh frames, and its switch is stored', async () => {
  const { server, starter } = await advisedFarm();
  expect(await server.job()).toMatchObject({ auto: false, stages: [], model: { value: 1, fastest: 2 } });
  expect((await server.call('POST /jobs/j1/auto', { on: true }, await server.newToken('viewer'))).status).toBe(403);
  expect((await server.call('POST /jobs/j1/auto', { on: 'yes' })).status).toBe(400);
  await starter.hello({ nowSeconds: 500 });
  expect((await server.call('POST /jobs/j1/auto', { on: true })).status).toBe(200);

  const restarted = await server.restart();
  expect(await restarted.job()).toMatchObject({ auto: true, actions: [] });
  expect(starter.commands).toEqual([]);
  const again = await restarted.starter({ nowSeconds: 15 });
  await work(again, 1, 16, 16);
  await expect.poll(async () => (await restarted.job()).actions).toMatchObject([{ who: 'auto', from: 1, to: 2 }]);
  expect(again.commands).toEqual([{ kind: 'set', knob: 'workers', value: 2, fallback: 1 }]);
  await again.end(17);
  expect((await restarted.call('POST /jobs/j1/auto', { on: false })).status).toBe(409);
});

test('a job may start with the tuner on, and with bounds of its own', async () => {
  const server = await serve();
  await work(await server.starter({ auto: true, max: { workers: 1 } }), 1, 1, 15);
  expect(await server.job()).toMatchObject({ auto: true, recommendation: null, actions: [] });
});

test('a knob is set on each starter that has it, and the other commands reach all', async () => {
  const server = await serve();
  const starters = await Promise.all(['a', 'b', 'c'].map((starter) => server.starter({ starter })));
  for (const starter of starters.slice(0, 2)) await work(starter, 1, 1, 2);
  const token = await server.newToken('operator', 'grace');
  const { body } = await server.call<Action>('POST /jobs/squeeze/actions', { knob: 'workers', value: 3 }, token);
  expect(body).toMatchObject({ who: 'grace', why: expect.stringContaining('Set by hand') });
  for (const verb of ['pause', 'continue', 'cancel'])
    expect((await server.call(`POST /jobs/j1/${verb}`)).status).toBe(200);
  const heard = starters.map(({ commands }) => commands.map(({ kind }) => kind).join(' '));
  expect(heard).toEqual(['set pause continue cancel', 'set pause continue cancel', 'pause continue cancel']);
  for (const starter of starters) await starter.end(3, 143, true);
  expect((await server.call('POST /jobs/j1/cancel')).status).toBe(409);
});
