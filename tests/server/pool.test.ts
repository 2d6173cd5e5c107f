import { describe, expect, test } from 'vitest';
import { serve } from '../support/in-process.ts';
import { GiB, TestAgent } from '../support/test-agent.ts';

async function submit(server, job = {}) {
  const { body } = await server.call('POST /jobs', { job: { command: ['solve'], ...job } });
  if (body.error) throw new Error(body.error.message);
  return body.id;
}
const shows = (server, id) => expect.poll(() => server.job(id));
const hostsOf = async (server) => (await server.get('/hosts')).hosts;
const OUT_OF_MEMORY = { atSeconds: 1, end: { exitCode: 137, cancelled: false, outOfMemory: true } };

describe('a job that waits', () => {
  test('says why for each host, and is matched again on every change', async () => {
    const server = await serve();
    const id = await submit(server, { cores: 4 });
    expect(await server.job(id)).toMatchObject({ state: 'queued', match: { chosen: null, hosts: [] } });
    await TestAgent.join(server, 'small', { cores: 2 });
    await shows(server, id).toMatchObject({ match: { outcome: 'never' }, headline: { tone: 'warning' } });
    await server.call('POST /hosts/small/drain', { on: true });
    const first = await TestAgent.join(server, 'large');
    await (await first.start()).end(1);
    first.load(0.9);
    await expect.poll(async () => (await hostsOf(server))[0].state).toBe('busy');

    const next = await submit(server, { cores: 4 });
    const { match } = await server.job(next);
    expect(match).toMatchObject({ chosen: null, outcome: 'waiting' });
    expect(match.hosts.find(({ name }) => name === 'large').reasons.join()).toContain('90%');
    expect((await server.get('/jobs')).jobs[0]).toMatchObject({ id: next, headline: { text: match.summary } });
    expect(await server.get('/matches')).toMatchObject({
      waiting: [{ job: next }],
      placed: [{ job: id, chosen: 'large', state: 'succeeded' }],
    });
    first.load(0);
    expect((await first.order(1)).job).toBe(next);
  });

  test('gets the room that another frees', async () => {
    const server = await serve();
    const agent = await TestAgent.join(server, 'a');
    const ids = [await submit(server, { cores: 3 }), await submit(server, { cores: 3 })];
    const starter = await agent.start();
    expect(await hostsOf(server)).toMatchObject([{ jobs: [{ id: ids[0], cores: 3 }] }]);
    expect(agent.orders).toHaveLength(1);
    await starter.end(1);
    expect((await agent.order(1)).job).toBe(ids[1]);
  });

  test('outlasts a restart, as do a drain and a match', async () => {
    let server = await serve();
    const agent = await TestAgent.join(server, 'a');
    const done = await submit(server);
    await (await agent.start()).end(1);
    await server.call('POST /hosts/a/drain', { on: true });
    const id = await submit(server);
    server = await server.restart();
    expect(await hostsOf(server)).toMatchObject([{ state: 'contact-lost', draining: true }]);
    expect(await server.job(done)).toMatchObject({ state: 'succeeded', match: { chosen: 'a' } });
    const again = await TestAgent.join(server, 'a');
    expect((await server.job(id)).match.hosts).toMatchObject([{ failures: [{ filter: 'draining' }] }]);
    await server.call('POST /hosts/a/drain', { on: false });
    expect((await again.order()).job).toBe(id);
  });

  test('can be cancelled, and then never starts', async () => {
    const server = await serve();
    const id = await submit(server);
    await server.call(`POST /jobs/${id}/cancel`);
    const agent = await TestAgent.join(server, 'a');
    const next = await submit(server);
    expect((await agent.order()).job).toBe(next);
    expect(await server.job(id)).toMatchObject({ state: 'cancelled', exitCode: null });
  });

  test('is not queued by a dry run, or by a bad request', async () => {
    const server = await serve();
    await TestAgent.join(server, 'a');
    const { body } = await server.call('POST /jobs', { job: { command: ['solve'] }, dryRun: true });
    expect(body).toMatchObject({ id: null, match: { chosen: 'a' } });
    await expect(submit(server, { require: 'host.coers > 1' })).rejects.toThrow('host.cores');
    await expect(submit(server, { benchmark: 'none' })).rejects.toThrow('no application benchmark');
    expect((await server.call('POST /jobs', {}, await server.newToken('viewer'))).status).toBe(403);
    expect((await server.get('/jobs')).total).toBe(0);
  });
});

describe('a job runs once', () => {
  test('an agent that does not answer is given nothing, and the job goes elsewhere', async () => {
    const server = await serve();
    const silent = await TestAgent.join(server, 'a');
    silent.answers = false;
    const id = await submit(server);
    const other = await TestAgent.join(server, 'b');
    expect((await other.order()).job).toBe(id);
    expect([silent.orders, (await hostsOf(server))[0].state]).toEqual([[], 'contact-lost']);
  });

  test('one that may have reached its agent waits for it, and is sent again as the same starter', async () => {
    let server = await serve();
    const agent = await TestAgent.join(server, 'a');
    const id = await submit(server);
    const order = await agent.order();
    server = await server.restart();
    const other = await TestAgent.join(server, 'b');
    expect((await server.job(id)).headline.text).toContain('Contact with a was lost');
    expect(await (await TestAgent.join(server, 'a')).order()).toEqual(order);
    expect(other.orders).toEqual([]);
  });

  test("it is lost, and not sent, if another agent takes its host's name", async () => {
    const server = await serve();
    const agent = await TestAgent.join(server, 'a');
    const id = await submit(server);
    await agent.order();
    await agent.socket.emitWithAck('leave');
    const other = await TestAgent.join(server, 'a', { agent: 'other' });
    await shows(server, id).toMatchObject({ state: 'lost' });
    expect(other.orders).toEqual([]);
  });

  test('one cancelled on its way is stopped when its starter reports', async () => {
    const server = await serve();
    const agent = await TestAgent.join(server, 'a');
    const id = await submit(server);
    await agent.order();
    await server.call(`POST /jobs/${id}/cancel`);
    const starter = await agent.start();
    await starter.send({ atSeconds: 1 });
    await expect.poll(() => starter.commands).toContainEqual({ kind: 'cancel' });
  });

  test('one whose starter never reports fails with what the agent saw', async () => {
    const server = await serve();
    const agent = await TestAgent.join(server, 'a');
    const id = await submit(server);
    const { starter } = await agent.order();
    await agent.socket.emitWithAck('ended', { job: id, starter, exitCode: 127, message: 'solve: not found.' });
    const headline = { text: 'It did not start on a. solve: not found.' };
    expect(await server.job(id)).toMatchObject({ state: 'failed', exitCode: 127, headline });
    expect(await hostsOf(server)).toMatchObject([{ jobs: [] }]);
  });
});

describe('a job that is killed', () => {
  test('for memory is retried with only its memory raised, until no host has more', async () => {
    const server = await serve();
    const agent = await TestAgent.join(server, 'a', { token: await server.newToken('agent') });
    const id = await submit(server, { cores: 2, memory: '3G' });
    for (const attempt of [0, 1]) {
      await (await agent.start(attempt)).send(OUT_OF_MEMORY);
      expect((await server.job(id)).state).toBe('queued');
    }
    await (await agent.start(2)).send(OUT_OF_MEMORY);
    expect(agent.orders.map(({ limits }) => limits)).toEqual(
      [3, 6, 8].map((n) => ({ cores: 2, memoryBytes: n * GiB })),
    );
    const job = await server.job(id);
    expect(job).toMatchObject({ state: 'failed', exitCode: 137, outOfMemory: true });
    expect(job.submission.attempts[0]).toMatchObject({ diedOfMemory: true, enforced: { memory: true, cores: false } });
    expect(job.events.at(-1).text).toContain('No host offers more');
  });

  test('by its user is not', async () => {
    const server = await serve();
    const agent = await TestAgent.join(server, 'a');
    const id = await submit(server, { memory: '1G' });
    await (await agent.start()).end(1, 137);
    expect(await server.job(id)).toMatchObject({ state: 'failed', outOfMemory: false, submission: { attempts: [{}] } });
  });
});

describe('an agent', () => {
  test("is refused with a taken name, another version or a runner's token", async () => {
    const server = await serve();
    await TestAgent.join(server, 'a');
    await expect(TestAgent.join(server, 'a', { agent: 'other' })).rejects.toThrow('The name "a" is taken');
    await expect(TestAgent.join(server, 'b', { version: '0.9.0' })).rejects.toThrow('is version 0.9.0');
    await expect(TestAgent.join(server, 'b', { token: await server.newToken('runner') })).rejects.toThrow(
      'join the pool',
    );
    expect(await hostsOf(server)).toMatchObject([{ name: 'a', state: 'idle' }]);
  });

  test('may report only the starters that it was sent', async () => {
    const server = await serve();
    const id = await submit(server);
    await expect(server.starter({ job: id }, await server.newToken('agent'))).rejects.toThrow('another token');
  });

  test('is told of each benchmark that is added or asked for again', async () => {
    const server = await serve();
    const { plans } = await TestAgent.join(server, 'a');
    await server.call('POST /benchmarks', { name: 'solve', command: ['solve', 'small'] });
    await expect.poll(() => plans.at(-1)).toMatchObject({ microRound: 0, applications: [{ name: 'solve' }] });
    await server.call('POST /benchmarks/run', { name: 'micro', host: 'a' });
    await expect.poll(() => plans.at(-1).microRound).toBeGreaterThan(0);
    expect(plans.at(-1).applications).toEqual(plans.at(-2).applications);
  });

  test('that is reserved gets only the jobs that ask for it, and no benchmark unasked', async () => {
    const server = await serve();
    await server.call('POST /benchmarks', { name: 'solve', command: ['solve', 'small'] });
    const agent = await TestAgent.join(server, 'a', { labels: { reserved: 'demo' } });
    await submit(server);
    const id = await submit(server, { require: ['labels.reserved == "demo"'] });
    expect((await agent.order()).job).toBe(id);
    expect((await server.get('/matches')).waiting).toMatchObject([{ outcome: 'never' }]);
    expect(agent.plans.at(-1).applications).toEqual([]);
  });

  test('has its load kept over time, and can be forgotten once it has gone', async () => {
    const server = await serve();
    const agent = await TestAgent.join(server, 'a');
    agent.load(0.8);
    await expect.poll(async () => (await server.get('/load?seconds=60')).hosts[0].heard.at(-1)).toBe(0.8);
    expect((await server.call('DELETE /hosts/a')).status).toBe(409);
    await agent.socket.emitWithAck('leave');
    await server.call('DELETE /hosts/a');
    expect(await hostsOf(await server.restart())).toEqual([]);
  });
});
