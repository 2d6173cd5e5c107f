import { request } from 'node:http';
import { hostname } from 'node:os';
import { SESSION_HEADER, STARTERS_NAMESPACE, VIEWERS_NAMESPACE } from '@scansion/protocol';
import { hashToken, makeTicket, ticketExpiry } from '@scansion/protocol/ticket';
import { expect, test, vi } from 'vitest';
import { connected, makeOptions, serve, type TestServer, TOKEN } from '../support/in-process.ts';

const ticket = (lifeSeconds: number) => makeTicket(hashToken(TOKEN), Date.now() / 1000 + lifeSeconds);
const signIn = async (server: TestServer, token: string) =>
  (await server.call('POST /session', { token })).body.session;
const statusOf = async (url: string, headers = {}) => (await fetch(url, { headers })).status;

/** `fetch` will not send another Host. */
function ask(server: TestServer, path: string, headers: Record<string, string>) {
  return new Promise<{ status: number | undefined; text: string }>((resolve, reject) => {
    request({ host: '127.0.0.1', port: server.running.port, path, headers }, async (response) => {
      resolve({ status: response.statusCode, text: (await response.toArray()).join('') });
    })
      .on('error', reject)
      .end();
  });
}

test('only the health check and the pages are open', async () => {
  const server = await serve();
  expect(await (await fetch(`${server.url}/healthz`)).json()).toEqual({ ok: true, service: 'scansion' });
  expect((await fetch(`${server.url}/api/v1/jobs`)).status).toBe(401);
  for (const secret of ['wrong', ticket(-1)]) {
    const { status, body } = await server.call('GET /jobs', undefined, secret);
    expect([status, body.error.message]).toEqual([401, expect.stringContaining('SCANSION_TOKEN')]);
  }
  expect((await server.call('GET /me', undefined, ticket(60))).body).toEqual({ name: 'operator', role: 'operator' });
  await expect(server.starter({}, 'wrong')).rejects.toMatchObject({ data: { code: 'unauthorized' } });
  await expect(connected(server.dial(VIEWERS_NAMESPACE, { auth: {} }))).rejects.toThrow(/needs a token/);
  await expect(connected(server.dial('/'))).rejects.toThrow(/Connect to/);
});

test('a link hands its page a brief ticket, for a session that works over HTTP and sockets', async () => {
  const server = await serve();
  const follow = (path: string) => fetch(server.url + path, { redirect: 'manual' });
  const response = await follow(`/jobs/j1?tab=output&token=${TOKEN}`);
  const [page, offered] = response.headers.get('location').split('#sign-in=');
  expect([page, response.headers.get('set-cookie')]).toEqual(['/jobs/j1?tab=output', null]);
  expect(ticketExpiry(hashToken(TOKEN), offered) - Date.now() / 1000).toBeLessThan(121);
  const session = await signIn(server, offered);
  expect(session).not.toContain(TOKEN);
  expect(await statusOf(`${server.url}/api/v1/me`, { [SESSION_HEADER]: session })).toBe(200);
  // A proxy in front may ask for a password of its own.
  const behindProxy = { [SESSION_HEADER]: `ended ${session}`, authorization: 'Basic eDp5' };
  expect(await statusOf(`${server.url}/api/v1/me`, behindProxy)).toBe(200);
  await connected(server.dial(VIEWERS_NAMESPACE, { auth: { session } }));

  const expired = await follow(`//elsewhere.test/?token=${ticket(-1)}`);
  expect(expired.headers.get('location')).toBe('/elsewhere.test/');
});

test('a cookie opens nothing, and a page clears one that the browser still has', async () => {
  const server = await serve();
  const name = `scansion_${server.running.port}`;
  const headers = { cookie: `other=1; ${name}=${ticket(60)}; ${name}_viewer=${ticket(60)}` };
  expect(await statusOf(`${server.url}/api/v1/me`, headers)).toBe(401);
  await expect(connected(server.dial(VIEWERS_NAMESPACE, { auth: {}, extraHeaders: headers }))).rejects.toThrow(/token/);
  const cleared = (await fetch(server.url, { headers })).headers.getSetCookie().map((line) => line.split(';')[0]);
  expect(cleared).toEqual([`${name}=`, `${name}_viewer=`]);
});

test('a session is no token, and is no good on another port', async () => {
  const [server, moved] = [await serve(), await serve()];
  const session = await signIn(server, TOKEN);
  expect((await server.call('GET /me', undefined, session)).status).toBe(401);
  expect((await server.call('POST /session', { token: session })).status).toBe(401);
  expect(await statusOf(`${moved.url}/api/v1/me`, { [SESSION_HEADER]: session })).toBe(401);
  await expect(connected(moved.dial(VIEWERS_NAMESPACE, { auth: { session } }))).rejects.toThrow(/token/);
});

test("a download's ticket gets that one file, with its holder's role, for two minutes", async ({ onTestFinished }) => {
  const server = await serve();
  await server.starter();
  const viewer = await server.newToken('viewer');
  const ticketFor = async (path: string, token = TOKEN) =>
    (await server.call('POST /downloads', { path }, token)).body.ticket;
  const [file, backup] = ['/api/v1/jobs/j1/export.csv', '/api/v1/backup'];
  const own = await ticketFor(file);
  expect(await statusOf(`${server.url}${file}?ticket=${own}`)).toBe(200);
  for (const other of [own, TOKEN, ticket(60)]) {
    expect(await statusOf(`${server.url}${backup}?ticket=${other}`)).toBe(401);
  }
  expect((await server.call('GET /me', undefined, own)).status).toBe(401);
  expect(await statusOf(`${server.url}${backup}?ticket=${await ticketFor(backup, viewer)}`)).toBe(403);
  const removal = `${server.url}/api/v1/tokens/viewer?ticket=${await ticketFor('/api/v1/tokens/viewer')}`;
  expect((await fetch(removal, { method: 'DELETE' })).status).toBe(401);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 121_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect(await statusOf(`${server.url}${file}?ticket=${own}`)).toBe(401);
});

test('each role can do only its own part', async () => {
  const server = await serve();
  await server.starter();
  const reads = ['/host', '/jobs', '/jobs/j1', '/jobs/j1/chart', '/jobs/j1/output'].map((path) => `GET ${path}`);
  const changes = ['actions', 'actions/1/undo', 'pause', 'continue', 'cancel'].map((verb) => `POST /jobs/j1/${verb}`);
  changes.push('GET /tokens', 'POST /tokens', 'DELETE /tokens/viewer', 'POST /shutdown');
  for (const role of ['viewer', 'runner', 'agent'] as const) {
    const token = await server.newToken(role);
    const statusOf = async (route: string) => (await server.call(route, undefined, token)).status;
    for (const route of reads) expect(await statusOf(route), route).toBe(role === 'viewer' ? 200 : 403);
    for (const route of changes) expect(await statusOf(route), route).toBe(403);
    const [open, closed] =
      role === 'viewer' ? [VIEWERS_NAMESPACE, STARTERS_NAMESPACE] : [STARTERS_NAMESPACE, VIEWERS_NAMESPACE];
    await connected(server.dial(open, { auth: { token } }));
    await expect(connected(server.dial(closed, { auth: { token } }))).rejects.toMatchObject({
      data: { code: 'forbidden' },
    });
  }
});

test("a runner cannot report another's job", async () => {
  const server = await serve();
  const [one, two] = [await server.newToken('runner', 'one'), await server.newToken('runner', 'two')];
  const own = await server.starter({}, one);
  const other = await server.starter({ job: 'j2' }, two);
  for (const starter of ['s1', 's2']) await expect(other.hello({ starter })).rejects.toThrow(/another token/);
  await expect(other.send({ atSeconds: 1 })).rejects.toThrow(/before "hello"/);
  const line = JSON.stringify({ seq: 1, atSeconds: 1, end: { exitCode: 9, cancelled: false } });
  for (const backlog of [{ frames: [{ starter: 's1', line }] }, { frames: [], isAll: true }]) {
    expect((await other.socket.emitWithAck('backlog', { job: 'j1', ...backlog })).error.code).toBe('forbidden');
  }
  await expect(server.starter({}, await server.newToken('agent'))).rejects.toThrow(/another token/);
  expect(await server.job()).toMatchObject({ state: 'running', connected: true });

  const second = await server.starter({ starter: 's2' }, one);
  await Promise.all([own.end(1), second.end(1)]);
  expect((await server.call('DELETE /jobs/j1')).status).toBe(200);
  await other.hello({});
  await expect(own.send({ atSeconds: 2 })).rejects.toThrow(/another token/);
});

test('a token outlives a restart, and revoking it drops its sockets', async () => {
  let server = await serve();
  const token = await server.newToken('viewer', 'wall');
  for (const name of ['wall', 'operator'])
    expect((await server.call('POST /tokens', { name, role: 'viewer' })).status).toBe(409);
  server = await server.restart();
  expect(await server.get('/tokens')).toEqual({
    tokens: [{ name: 'wall', role: 'viewer', createdAt: expect.any(Number) }],
  });
  const socket = await connected(server.viewer(token).socket);
  expect((await server.call('DELETE /tokens/wall')).status).toBe(200);
  await expect.poll(() => socket.connected).toBe(false);
  expect((await (await server.restart()).call('GET /me', undefined, token)).status).toBe(401);
});

test('Host must be a known name, and Origin the same site', async () => {
  const server = await serve(makeOptions({ allowedHosts: ['Perf.Example.test'] }));
  const statusOf = async (headers: Record<string, string>) => (await ask(server, '/healthz', headers)).status;
  for (const host of ['localhost:1', '[::1]:2', '10.0.0.7', hostname(), 'perf.example.test']) {
    expect(await statusOf({ host }), host).toBe(200);
  }
  expect(await ask(server, '/', { host: 'other.test' })).toEqual({
    status: 403,
    text: expect.stringContaining('scansion serve --allow-host other.test'),
  });
  for (const origin of [server.url, 'https://perf.example.test']) expect(await statusOf({ origin }), origin).toBe(200);
  for (const origin of ['http://other.test', 'http://127.0.0.1:1', 'null'])
    expect(await statusOf({ origin }), origin).toBe(403);
  expect(await statusOf({ host: 'perf.example.test:7', origin: 'http://perf.example.test:8' })).toBe(403);
});

test('sockets check Host and Origin too', async () => {
  const server = await serve();
  const dial = (transport: string, extraHeaders: Record<string, string>) =>
    connected(server.dial(VIEWERS_NAMESPACE, { transports: [transport], extraHeaders }));
  for (const transport of ['polling', 'websocket']) await dial(transport, { origin: server.url });
  const { id } = (await dial('polling', {})).io.engine;
  for (const headers of [{ origin: 'http://other.test' }, { host: 'other.test' }] as Record<string, string>[]) {
    await expect(dial('websocket', headers)).rejects.toThrow();
    expect((await ask(server, '/socket.io/?EIO=4&transport=polling', headers)).status).toBe(403);
    expect((await ask(server, `/socket.io/?EIO=4&transport=polling&sid=${id}`, headers)).status).toBe(400);
  }
});

test('a bad request gets a reason', async () => {
  const server = await serve();
  const post = async (body: string) => (await fetch(`${server.url}/api/v1/session`, { method: 'POST', body })).json();
  expect(await post('{"token":')).toMatchObject({ error: { message: expect.stringContaining('not valid JSON') } });
  expect(await post(JSON.stringify({ token: 'x'.repeat(70_000) }))).toMatchObject({ error: { code: 'too-large' } });
  expect(await post('')).toMatchObject({ error: { code: 'bad-input' } });
  for (const path of ['/jobs?page=0', '/jobs?state=asleep', '/jobs/%E0'])
    expect((await server.call(`GET ${path}`)).status).toBe(400);
  for (const path of ['/nothing', '/jobs/nobody']) expect((await server.call(`GET ${path}`)).status).toBe(404);
});

test('the dashboard is served from under a dot-directory, at any path', async () => {
  const server = await serve();
  for (const path of ['/', '/jobs/a.b', '/jobs/%E0']) {
    const response = await fetch(server.url + path);
    expect(await response.text()).toContain('Dashboard');
    expect(response.headers.get('content-security-policy')).not.toContain('upgrade-insecure-requests');
  }
  expect(await (await fetch(`${server.url}/app.js`)).text()).toBe('start()');
});

test('shutdown answers, then asks', async () => {
  const onShutdownRequest = vi.fn();
  const server = await serve(makeOptions({ onShutdownRequest }));
  expect((await server.call('POST /shutdown')).status).toBe(200);
  await expect.poll(() => onShutdownRequest.mock.calls.length).toBe(1);
});
