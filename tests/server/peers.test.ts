// Two real servers on loopback, with played agents and starters.
import { expect, test } from 'vitest';
import { fullPathOf } from '../../apps/server/src/http/route.ts';
import { ROUTES } from '../../apps/server/src/http/routes.ts';
import { work } from '../support/farm-frames.ts';
import { connected, serve } from '../support/in-process.ts';
import { TestAgent } from '../support/test-agent.ts';

async function twoDomains(offer = { require: ['has(labels.open)'] }) {
  const [home, far] = [await serve(), await serve()];
  far.options.port = far.running.port;
  const [open, closed] = [
    await TestAgent.join(far, 'open', { labels: { open: 'yes' } }),
    await TestAgent.join(far, 'private-host', { cores: 64 }),
  ];
  const { token } = await far.post('/tokens', { name: 'home', role: 'peer', offer });
  await home.post('/peers', { name: 'Far', url: far.url, token });
  const submit = async (job = {}, on = 'far') =>
    (await home.post('/jobs', { job: { command: 'solve', ...job }, on })).id;
  return { home, far, open, closed, token, submit };
}

test("a peer's token can submit and see its own jobs, and nothing else", async () => {
  const { far, open, closed, token } = await twoDomains();
  await far.starter({ name: 'solve' });
  await far.post('/jobs', { job: { command: 'secret-plan', cores: 4, require: 'has(labels.open) && host.jobs == 9' } });
  const { body: own } = await far.call('POST /jobs', { job: { command: 'solve' } }, token);
  expect([(await open.order()).job, closed.orders]).toEqual([own.id, []]);
  const seen = await Promise.all(
    ['/jobs', '/jobs/solve'].map(async (path) => (await far.call(`GET ${path}`, undefined, token)).body),
  );
  expect(seen).toMatchObject([{ total: 1, jobs: [{ id: own.id }] }, { id: own.id }]);
  expect(JSON.stringify([own, seen])).not.toMatch(/private-host|secret-plan/);

  for (const route of Object.values(ROUTES)
    .flat()
    .filter(({ permission, path }) => permission !== 'open' && path !== '/me')) {
    if (route.forPeers && !route.path.includes(':job')) continue;
    const path = fullPathOf(route).replace(/:(\w+)/g, (_, name) => (name === 'job' ? 'j1' : '1'));
    const { status } = await fetch(far.url + path, {
      method: route.method,
      headers: { authorization: `Bearer ${token}` },
    });
    expect(status, `${route.method} ${path}`).toBe(route.forPeers ? 404 : 403);
  }
  for (const namespace of ['/viewers', '/starters', '/agents', '/central']) {
    await expect(connected(far.dial(namespace, { auth: { token } }))).rejects.toThrow('role peer');
  }
  const refusalOf = async (job, on?) =>
    (await far.call('POST /jobs', { job: { command: 'solve', ...job }, on }, token)).body.error.message;
  expect(await refusalOf({ cores: 8 })).toContain('no host with 8 cores');
  expect(await refusalOf({}, 'any')).toContain('goes no further');
  expect(await refusalOf({ slurm: { account: 'theirs' } })).toContain('Only its owner');
});

test('nothing is forwarded until both owners have said so, and the job has asked for it', async () => {
  const { home, far, open, submit } = await twoDomains();
  for (const role of ['operator', 'runner']) {
    const refused = await home.call('POST /peers', {
      name: 'other',
      url: far.url,
      token: await far.newToken(role, `an-${role}`),
    });
    expect(refused.body.error.message).toContain('does not take the token');
  }
  const stays = await submit({}, 'pool');
  await submit({}, 'any');
  await open.order();
  expect([(await far.get('/jobs')).total, (await home.job(stays)).state, (await far.get('/peers')).peers]).toEqual([
    1,
    'queued',
    [],
  ]);
  expect((await home.call('DELETE /peers/far')).body.error.message).toContain('has jobs of ours');
  await far.call('DELETE /tokens/home');
  await expect
    .poll(async () => (await home.get('/peers')).peers)
    .toMatchObject([{ connected: false, problem: expect.stringContaining('revoked') }]);
});

test('the home steers the job, and a change on trial is given up when the home goes away', async () => {
  const { home, open, submit } = await twoDomains();
  const id = await submit({ auto: true, command: 'solve --token=hush' });
  expect(await open.order()).toMatchObject({ auto: false, command: ['solve', '--token=hush'], directory: null });
  const starter = await open.start();
  await work(starter, 1, 1, 15);
  await expect.poll(async () => (await home.job(id)).totals.wallSeconds).toBe(15);
  expect(JSON.stringify(await home.job(id))).not.toContain('hush');
  await home.post(`/jobs/${id}/actions`, { knob: 'workers', value: 3 });
  expect(starter.commands).toContainEqual(expect.objectContaining({ kind: 'set', value: 3 }));
  await home.running.close();
  await expect.poll(() => starter.socket.connected).toBe(false);
});

test('a job that is cancelled while its peer is away is ended there afterwards, and its record arrives', async () => {
  const { home, far, open, submit } = await twoDomains();
  const id = await submit();
  await work(await open.start(), 1, 1, 3);
  await expect.poll(async () => (await home.job(id)).state).toBe('running');
  await far.running.close();
  await expect
    .poll(() => home.job(id))
    .toMatchObject({ connected: false, headline: { text: expect.stringContaining('never runs twice') } });
  await home.post(`/jobs/${id}/cancel`);
  await expect.poll(async () => (await home.job(id)).state).toBe('cancelled');
  open.server = await far.restart();
  const starter = await open.start();
  await expect.poll(() => starter.commands).toContainEqual({ kind: 'cancel' });
  await starter.end(9, 143, true);
  await expect
    .poll(() => home.job(id))
    .toMatchObject({ state: 'cancelled', exitCode: 143, totals: { wallSeconds: 9 } });
});

test('a job that is sent again and again runs once', async () => {
  const { far, open, token } = await twoDomains();
  const allocation = { cores: 1, memoryBytes: 0, coresFrom: 'default', memoryFrom: 'default' };
  const sockets = await Promise.all([1, 2, 3].map(() => connected(far.dial('/peers', { auth: { token } }))));
  const replies = await Promise.all(
    sockets.map((socket) => socket.emitWithAck('submit', { key: 'k', job: { command: 'solve' }, allocation })),
  );
  await open.order();
  expect([replies.map(({ ok }) => ok), (await far.get('/jobs')).total]).toEqual([[true, true, true], 1]);
});

test('a job that no domain can take yet starts at home once a host joins there', async () => {
  const { home, submit } = await twoDomains();
  const id = await submit({ cores: 16 }, 'any');
  expect((await home.job(id)).headline.text).toMatch(/No domain can take the job now.*far has no host with 16 cores/);
  const large = await TestAgent.join(home, 'large', { cores: 16 });
  await (await large.start()).end(1);
  expect(await home.job(id)).toMatchObject({
    state: 'succeeded',
    match: { chosen: 'large', domains: { chosen: 'home' } },
  });
});

test('a job that dies of memory in another domain is tried again there, as one job', async () => {
  const { home, open, submit } = await twoDomains();
  const id = await submit({ memory: '1G' });
  await (await open.start()).send({ atSeconds: 1, end: { exitCode: 137, cancelled: false, outOfMemory: true } });
  await (await open.start(1)).end(1);
  await expect
    .poll(() => home.job(id))
    .toMatchObject({
      state: 'succeeded',
      submission: { attempts: [{ diedOfMemory: true }, { allocation: { memoryFrom: 'retry' } }] },
    });
});
