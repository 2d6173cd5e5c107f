// Limits that would take thousands of clients to reach are lowered here, and each is then really reached.
import { once } from 'node:events';
import { connect } from 'node:net';
import { LIMITS, STARTERS_NAMESPACE, VIEWERS_NAMESPACE } from '@scansion/protocol';
import { batchSchema, parse } from '@scansion/protocol/schemas';
import { expect, onTestFinished, test } from 'vitest';
import { connected, serve, type TestServer, TOKEN } from '../support/in-process.ts';
import { TestAgent } from '../support/test-agent.ts';

const RULE = 'id: any\nwhen: cpu.cores >= 0\nsay: "It runs."\n';
const tooMany = (words: string) => ({ code: 'too-many', message: expect.stringContaining(words) });

function lower(limits: Partial<Record<keyof typeof LIMITS, number>>): void {
  const before = { ...LIMITS };
  Object.assign(LIMITS, limits);
  onTestFinished(() => void Object.assign(LIMITS, before));
}

async function dialRaw({ running }: TestServer) {
  const socket = connect(running.port, '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  const closed = new Promise((resolve) => socket.once('close', resolve));
  await once(socket, 'connect');
  return Object.assign(socket.resume(), { ended: closed });
}

test('a caller past its rate is told to wait, and the others are not', async () => {
  const server = await serve();
  const viewer = await server.newToken('viewer');
  // Three at once, and then one in a hundred seconds.
  lower({ requestsPerSecond: 0.01, burstSeconds: 350 });
  const statuses = async (token: string) => {
    const answers = await Promise.all([1, 2, 3, 4].map(() => server.call('GET /jobs', undefined, token)));
    return answers.map(({ status }) => status).sort();
  };
  expect(await statuses(viewer)).toEqual([200, 200, 200, 429]);
  expect(await statuses('wrong')).toEqual([401, 401, 401, 429]);
  const refused = await fetch(server.url);
  expect([refused.headers.get('retry-after'), await refused.json()]).toEqual(['1', { error: tooMany('127.0.0.1') }]);
  await expect(connected(server.dial(VIEWERS_NAMESPACE))).rejects.toThrow();
  expect(await statuses(TOKEN)).toEqual([200, 200, 200, 200]);
});

test('requests that are under way count until they end, however they end', async () => {
  const server = await serve();
  lower({ requestsUnderWay: 2 });
  const head = `HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${TOKEN}\r\n`;
  const slow = await Promise.all([dialRaw(server), dialRaw(server)]);
  for (const socket of slow) socket.write(`POST /api/v1/drafts/check ${head}Content-Length: 9\r\n\r\n`);
  await expect.poll(async () => (await server.call('GET /me')).body.error).toEqual(tooMany('2 requests under way'));
  for (const socket of slow) socket.destroy();
  lower({ requestsUnderWay: 1 });
  await expect.poll(async () => (await server.call('GET /me')).status).toBe(200);
});

test('connections, pages, jobs, starters and labels have a most, and room that is freed is used again', async () => {
  const server = await serve();
  const [one, two] = [await server.newToken('runner', 'one'), await server.newToken('runner', 'two')];
  lower({ socketsPerToken: 2, viewerSockets: 1, runningJobsPerToken: 1, startersPerJob: 2 });
  const [first, second] = [await server.starter({}, one), await server.starter({ starter: 's2' }, one)];
  await expect(server.starter({}, one)).rejects.toThrow('"one" has 2 connections');
  await expect(second.hello({ starter: 's3' })).rejects.toThrow('has 2 starters');
  await expect(second.hello({ job: 'j2' })).rejects.toMatchObject(tooMany('1 jobs running'));
  const other = await server.starter({ job: 'j2' }, two);
  const labels = Object.fromEntries(Array.from({ length: LIMITS.labels + 1 }, (_, at) => [at, '']));
  await expect(other.hello({ job: 'j2', labels })).rejects.toThrow('at most 32 labels');
  await expect(other.hello({ job: 'j2', labels: { a: 'x'.repeat(201) } })).rejects.toThrow(/labels\.a.*200/);
  await expect(other.hello({ job: 'j2', command: Array(9).fill('x'.repeat(9000)) })).rejects.toThrow('"command"');
  first.socket.close();
  await expect.poll(() => server.starter({}, one).catch(() => null)).not.toBeNull();

  await connected(server.viewer().socket);
  await expect(connected(server.viewer().socket)).rejects.toThrow('1 pages are open');
});

test('past the most connections, a new one is closed and the open ones go on', async () => {
  lower({ connections: 1 });
  const server = await serve();
  const starter = await server.starter();
  await (await dialRaw(server)).ended;
  expect((await starter.send({ atSeconds: 1 })).lastSeq).toBe(1);
});

test.for(['websocket', 'polling'])('by %s, only those who have shown a token may send much', async (transport) => {
  const server = await serve();
  const dial = (auth: object) => connected(server.dial(STARTERS_NAMESPACE, { transports: [transport], auth }));
  const socket = server.dial(STARTERS_NAMESPACE, { transports: [transport], auth: { token: 'x'.repeat(100_000) } });
  await new Promise(
    (resolve, reject) =>
      socket.io.once('close', resolve) && socket.once('connect_error', ({ data }) => data && reject(data)),
  );
  const known = await dial({ token: TOKEN });
  const answer = await known.emitWithAck('frames', { nowSeconds: 0, lines: ['x'.repeat(LIMITS.frameBytes)] });
  expect(answer.error.message).toContain('before "hello"');
});

test('a flood of messages is refused, and one that asks for no answers is dropped', async () => {
  const server = await serve();
  lower({ messagesPerSecond: 0.01, agentReportsPerSecond: 0.003, burstSeconds: 350 });
  const starter = await server.starter();
  await starter.send({ atSeconds: 1 });
  await starter.send({ atSeconds: 2 });
  await expect(starter.send({ atSeconds: 3 })).rejects.toMatchObject(tooMany('messages a second'));
  const [agent, viewer] = [await TestAgent.join(server, 'node'), server.viewer()];
  await connected(viewer.socket);
  for (let count = 0; count < 4; count++) viewer.watch('key', { kind: 'host' });
  for (const cpu of [0.1, 0.2]) agent.load(cpu);
  await expect.poll(() => [viewer.socket.connected, agent.socket.connected]).toEqual([false, false]);
});

test("viewers' drafts are short and share a little of the server's time, and what has been read costs none", async () => {
  lower({ viewerDraftShare: 1e-9 });
  const server = await serve();
  const viewer = await server.newToken('viewer');
  const check = async (text: string, token = viewer) => (await server.call('POST /drafts/check', { text }, token)).body;
  const long = `${RULE}# ${'x'.repeat(LIMITS.viewerDraftBytes)}\n`;
  expect((await check(long)).error).toMatchObject({ code: 'too-large', message: expect.stringContaining('8 KiB') });
  await server.call('PUT /rules/any', { text: long, base: null });
  expect(await check(long)).toMatchObject({ id: 'any' });
  expect((await check(RULE)).error).toEqual(tooMany("server's time"));
  expect((await server.call('POST /drafts/replay', { text: RULE }, viewer)).status).toBe(429);
  expect([await check(long), await check(RULE, TOKEN)]).toMatchObject([{ id: 'any' }, { id: 'any' }]);
});

test('a long list is read no further than its first wrong item', () => {
  const lines = Object.defineProperty([1], 1, { get: () => expect.unreachable() });
  expect(() => parse(batchSchema, { nowSeconds: 0, lines }, 'The batch')).toThrow('"lines.0"');
});

test('with many jobs, those that nobody watches or tunes are asked to send in batches', async () => {
  const server = await serve();
  const restOf = async (starter, seq) => (await starter.send({ seq, atSeconds: seq })).restMs;
  const [plain, tuned] = [await server.starter({ job: 'plain' }), await server.starter({ job: 'tuned', auto: true })];
  expect(await restOf(plain, 1)).toBeUndefined();
  for (let at = 0; at < 300; at += 50)
    await Promise.all(Array.from({ length: 50 }, (_, more) => server.starter({ job: `j${at + more}` })));
  expect([(await restOf(plain, 2)) > 100, await restOf(tuned, 1)]).toEqual([true, undefined]);
  const viewer = server.viewer();
  viewer.socket.emit('watch', 'job', { kind: 'job', job: 'plain' });
  await expect.poll(() => restOf(plain, 3)).toBeUndefined();
});
