// These tests are made from the route table and from the sockets' listeners, so they cover whatever is added to either.
import { Server } from 'socket.io';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fullPathOf, type Route } from '../../apps/server/src/http/route.ts';
import { ROUTES } from '../../apps/server/src/http/routes.ts';
import { work } from '../support/farm-frames.ts';
import { connected, makeOptions, serve, type TestServer } from '../support/in-process.ts';
import { TestAgent } from '../support/test-agent.ts';

const ALL = Object.values(ROUTES).flat();
const nameOf = (route: Route) => `${route.method} ${fullPathOf(route)}`;
const RULE = 'id: any\nwhen: cpu.cores >= 0\nsay: "It runs."\n';
const PARAMETERS = { job: 'j1', host: 'node', id: 'too-few-workers' };

async function ask(server: TestServer, route: Route, token?: string, body?: object) {
  const path = fullPathOf(route).replace(/:(\w+)/g, (_, name) => PARAMETERS[name] ?? '1');
  const headers = token ? { authorization: `Bearer ${token}` } : undefined;
  const response = await fetch(server.url + path, { method: route.method, headers, body: JSON.stringify(body) });
  await response.arrayBuffer();
  return response.status;
}

test('a viewer is refused on every route that changes anything, and the others change nothing', async () => {
  const onShutdownRequest = vi.fn();
  const server = await serve(makeOptions({ onShutdownRequest }));
  const starter = await server.starter();
  await work(starter, 1, 1, 15);
  await TestAgent.join(server, 'node');
  const [viewer, runner, agent] = [
    await server.newToken('viewer'),
    await server.newToken('runner'),
    await server.newToken('agent'),
  ];
  const state = () =>
    Promise.all(
      ['/jobs', '/jobs/j1', '/rules', '/thresholds', '/tokens', '/benchmarks', '/matches'].map((path) =>
        server.get(path),
      ),
    );
  const [before, commands] = [await state(), [...starter.commands]];

  const changing = ALL.filter(({ changes }) => changes);
  expect(changing.map(nameOf)).toContain('POST /api/v1/jobs/:job/actions');
  for (const route of changing) {
    for (const token of [viewer, runner, agent]) expect(await ask(server, route, token), nameOf(route)).toBe(403);
  }
  for (const route of ALL.filter(({ changes }) => !changes)) {
    const body = [{ text: RULE, job: 'j1' }, { text: RULE }].find((each) => route.body?.schema.safeParse(each).success);
    expect(await ask(server, route, viewer, body), nameOf(route)).toBeLessThan(500);
  }
  expect(await state()).toEqual(before);
  expect(starter.commands).toEqual(commands);
  expect(onShutdownRequest).not.toHaveBeenCalled();
});

test('a runner or an agent can read nothing but its own name', async () => {
  const server = await serve();
  for (const token of [await server.newToken('runner'), await server.newToken('agent')]) {
    const closed = ALL.filter(({ permission, path }) => permission !== 'open' && path !== '/me');
    for (const route of closed) expect(await ask(server, route, token), nameOf(route)).toBe(403);
  }
});

test('a route that is not a GET changes something, unless it is listed here', () => {
  expect(
    ALL.filter(({ method, changes }) => (method === 'GET') === changes)
      .map(nameOf)
      .sort(),
  ).toEqual([
    'POST /api/v1/downloads',
    'POST /api/v1/drafts/capture',
    'POST /api/v1/drafts/check',
    'POST /api/v1/drafts/inspect',
    'POST /api/v1/drafts/replay',
    'POST /api/v1/session',
    'POST /api/v1/specs',
  ]);
});

test('only these routes answer without a token', async () => {
  const server = await serve();
  const open: string[] = [];
  for (const route of ALL) if ((await ask(server, route)) !== 401) open.push(nameOf(route));
  expect(open.sort()).toEqual(['GET /api/v1/openapi.json', 'GET /healthz', 'POST /api/v1/session']);
});

test('of all the namespaces and their events, a viewer reaches only those that watch', async () => {
  const of = vi.spyOn(Server.prototype, 'of');
  onTestFinished(() => of.mockRestore());
  const server = await serve();
  const token = await server.newToken('viewer');
  const reached: string[] = [];
  const namespaces = new Set(of.mock.results.map(({ value }) => value));
  expect(namespaces.size).toBeGreaterThan(3);
  for (const namespace of namespaces) {
    const refusal = await connected(server.dial(namespace.name, { auth: { token } })).catch((error) => error);
    if (refusal instanceof Error) expect(refusal.data.code).toBe(namespace.name === '/' ? 'not-found' : 'forbidden');
    for (const socket of namespace.sockets.values()) {
      expect(socket.listenersAny()).toEqual([]);
      const events = socket.eventNames().filter((name) => name !== 'disconnect' && name !== 'error');
      reached.push(...events.map((name) => `${namespace.name} ${name}`));
    }
  }
  expect(reached.sort()).toEqual(['/viewers unwatch', '/viewers watch']);
});
