import { SESSION_HEADER, type ViewerLink } from '@scansion/protocol';
import { expect, test, vi } from 'vitest';
import { serve, type TestServer } from '../support/in-process.ts';
import { TestAgent } from '../support/test-agent.ts';

const DAY_MS = 86_400_000;

/** Keeps a session as the page does. */
class Page {
  #session = '';

  async follow(server: TestServer, { path }: ViewerLink) {
    const { headers } = await fetch(server.url + path, { redirect: 'manual' });
    const [address, token] = headers.get('location').split('#sign-in=');
    this.#session = (await server.call('POST /session', { token })).body.session;
    return address;
  }

  async me(server: TestServer) {
    const response = await fetch(`${server.url}/api/v1/me`, { headers: { [SESSION_HEADER]: this.#session } });
    this.#session = response.headers.get(SESSION_HEADER) ?? this.#session;
    return response.json();
  }
}

const makeLink = async (server: TestServer, name = 'lobby') =>
  (await server.call<ViewerLink>('POST /links', { name, hidesCommands: true })).body;

test('a link lasts for years, and its session for as long as it is used', async ({ onTestFinished }) => {
  const server = await serve();
  const [link, wall, forgotten] = [await makeLink(server), new Page(), new Page()];
  const lobby = { name: 'lobby', role: 'viewer', hidesCommands: true };
  expect(await wall.follow(server, link)).toBe('/wall?link=');
  await forgotten.follow(server, link);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() });
  onTestFinished(() => void vi.useRealTimers());
  for (let month = 0; month < 25; month++) {
    vi.setSystemTime(Date.now() + 29 * DAY_MS);
    expect(await wall.me(server)).toEqual(lobby);
  }
  expect(await forgotten.me(server)).toMatchObject({ error: { code: 'unauthorized' } });
  await forgotten.follow(server, link);
  expect(await forgotten.me(server)).toEqual(lobby);
});

test('links outlast a restart, and one that is revoked stays ended though its name is used again', async () => {
  const first = await serve();
  const link = await makeLink(first);
  await first.newToken('runner');
  const server = await first.restart();
  expect(await server.get('/links')).toEqual({ links: [link] });
  expect((await server.call('POST /links', { name: 'lobby' })).status).toBe(409);
  expect((await server.call('DELETE /links/runner')).status).toBe(404);
  await server.call('DELETE /links/lobby');
  await makeLink(server);
  expect((await server.call('GET /me', undefined, link.path.split('token=')[1])).status).toBe(401);
});

test('what a failed start or benchmark printed is hidden too, and what a presenter searches for', async () => {
  const server = await serve();
  const ticket = (await makeLink(server)).path.split('token=')[1];
  const agent = await TestAgent.join(server, 'oak.example.org');
  const result = { name: 'trial', level: 'application', round: 1, score: null, note: 'It exited. bad key hunter2' };
  agent.socket.emit('benchmarks', { results: [result], running: null, due: [] });
  await server.call('POST /jobs', { job: { name: 'mesh', command: ['true'] } });
  const { job, starter } = await agent.order();
  await agent.socket.emitWithAck('ended', { job, starter, exitCode: 126, message: 'No folder. Make\n/data/hunter2.' });
  const page = `/?${new URLSearchParams({ search: 'hunter2', focus: '/Sync/%2Fdata%2Fhunter2' })}`;
  await server.call('PUT /presentation', { id: 'tab', path: page });
  for (const path of ['/presentation', '/hosts', '/jobs', '/jobs/mesh', '/overview']) {
    expect(JSON.stringify(await server.get(path)), path).toContain('hunter2');
    expect(JSON.stringify(await server.call(`GET ${path}`, undefined, ticket)), path).not.toContain('hunter2');
  }
});
