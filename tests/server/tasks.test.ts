import { CENTRAL_NAMESPACE } from '@scansion/protocol';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CentralLink } from '../../packages/starter/src/uplink/central.ts';
import { connected, serve, TOKEN } from '../support/in-process.ts';
import { TestAgent } from '../support/test-agent.ts';

const task = (index, count = 2) => ({ starter: `s${index}`, host: `n${index}`, task: { index, count } });

async function member(server, token = TOKEN, job = 'j1', starter = undefined) {
  const socket = await connected(server.dial(CENTRAL_NAMESPACE, { auth: { token } }));
  const heard = {};
  socket.on('attribute', (name, text) => (heard[name] = JSON.parse(text)));
  const put = (name, text, ifAbsent) => socket.emitWithAck('put', { name, text, ifAbsent });
  return { heard, put, socket, joined: await socket.emitWithAck('join', { job, starter }) };
}

test('a job waits for a task that comes after another has ended, and only the last is told the conclusion', async () => {
  const server = await serve();
  expect(await (await server.starter(task(1))).end(1, 3)).not.toHaveProperty('conclusion');
  expect((await server.job()).state).toBe('running');
  const { conclusion } = await (await server.starter(task(0))).end(2);
  expect(conclusion.whole).toMatchObject({ exitCode: 3, hosts: ['n0', 'n1'] });
  expect(await server.job()).toMatchObject({ state: 'failed', host: 'n0', tasks: [{ exitCode: 0 }, { exitCode: 3 }] });
});

test('a task that never reports holds the job up for two minutes, and is said to be missing', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const server = await serve();
  await (await server.starter(task(0))).end(1);
  vi.advanceTimersByTime(120_000);
  vi.useRealTimers();
  await expect.poll(async () => (await server.job()).state).toBe('succeeded');
  expect((await server.job()).unavailable).toEqual([expect.stringContaining('cover 1 of 2 tasks')]);
});

test('a job that goes on after a step of its own has failed has its own status', async () => {
  const server = await serve();
  const own = await server.starter();
  await (await server.starter({ ...task(0), starter: 'guest', guestOf: 's1' })).end(1, 9);
  await own.end(2);
  expect(await server.job()).toMatchObject({ state: 'succeeded', host: 'box', hosts: ['box', 'n0'], tasks: [] });
});

test("the central context outlives a member while its job runs, and is its owner's alone", async () => {
  const server = await serve();
  const [own, other] = await Promise.all(['own', 'other'].map((name) => server.newToken('runner', name)));
  const starter = await server.starter(task(0), own);
  const first = await member(server, own);
  await first.put('port', '7');
  expect((await first.put('port', '{')).error.code).toBe('bad-input');
  first.socket.close();
  const second = await member(server, own);
  await second.put('port', '8', true);
  expect(second.heard).toEqual({ port: 7, 'task.0': { host: 'n0', exitCode: null } });
  await starter.end(1, 4);
  await expect.poll(() => second.heard['task.0'].exitCode).toBe(4);

  const stranger = await member(server, other);
  expect([stranger.joined.error.code, stranger.heard]).toEqual(['forbidden', {}]);
  expect((await member(server, other, 'j2')).heard).toEqual({});
});

test('a stranger can neither be there before a job, nor join one that was sent to another', async () => {
  const server = await serve();
  const [own, other] = await Promise.all(['own', 'other'].map((name) => server.newToken('agent', name)));
  const early = await member(server, other);
  await early.put('port', '666');
  const starter = await server.starter(task(0), own);
  expect((await member(server, own)).heard).toEqual({ 'task.0': { host: 'n0', exitCode: null } });
  await starter.end(1);
  expect([(await early.put('port', '1')).error.code, early.heard]).toEqual(['forbidden', { port: 666 }]);

  const agent = await TestAgent.join(server, 'node', { token: own });
  await server.call('POST /jobs', { job: { command: ['true'] } });
  const order = await agent.order();
  for (const guess of [undefined, 's0']) {
    expect((await member(server, other, order.job, guess)).joined.error.code).toBe('forbidden');
  }
  expect((await member(server, own, order.job, order.starter)).joined).toEqual({ ok: true });
});

test('the central context has the limits of any other', async () => {
  const { put } = await member(await serve());
  const big = JSON.stringify('x'.repeat(60_000));
  const answers = await Promise.all(Array.from({ length: 18 }, (_, at) => put(`big${at}`, big)));
  expect(answers.map(({ error }) => error?.code).slice(-2)).toEqual([undefined, 'too-large']);
});

test('what was put before a restart, or while the server was away, reaches a starter that joins later', async () => {
  let server = await serve();
  const warn = vi.fn();
  const link = () => {
    const central = new CentralLink(
      { job: 'j1', starter: 's1' },
      { locate: () => ({ url: server.url, token: TOKEN }), warn },
    );
    onTestFinished(() => central.close());
    return { central, context: central.join() };
  };
  const first = link();
  await first.central.put('before', 1);
  await server.running.close();
  await first.central.put('meanwhile', { port: 2 });
  expect(first.context.peek('meanwhile')).toEqual({ port: 2 });
  await expect(first.central.put('task.0', 1)).rejects.toMatchObject({ code: 'forbidden' });

  server = await server.restart();
  const { context } = link();
  await expect.poll(() => ['before', 'meanwhile'].map((name) => context.peek(name))).toEqual([1, { port: 2 }]);
  expect(warn).not.toHaveBeenCalled();
});
