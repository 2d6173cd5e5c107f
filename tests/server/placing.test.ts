// What the server asks of hosts about a job's files, and what becomes of the jobs of a host that has gone.
import { readBootId } from '@scansion/procfs';
import { describe, expect, test } from 'vitest';
import { serve } from '../support/in-process.ts';
import { GiB, TestAgent } from '../support/test-agent.ts';

async function submit(server, job = {}, rest = {}) {
  const { body } = await server.call('POST /jobs', { job: { command: ['solve', 'in.dat'], ...job }, ...rest });
  if (body.error) throw new Error(body.error.message);
  return body;
}
const shows = (server, id) => expect.poll(() => server.job(id));
const LACKS = "It cannot enter the job's directory: no such file or directory.";

describe("a host that lacks the job's directory", () => {
  test.for([
    ['that it names', { directory: '/data' }, { from: '/elsewhere' }],
    ['that it was submitted from', {}, { from: '/data' }],
  ])('is out, for one %s', async ([, job, rest]) => {
    const server = await serve();
    const [a, b] = [await TestAgent.join(server, 'a'), await TestAgent.join(server, 'b')];
    a.lacks.add('/data');
    const { id } = await submit(server, job, rest);
    expect(await b.order()).toMatchObject({ job: id, directory: { path: '/data' } });
    await b.start();
    const out = { name: 'a', eligible: false, reasons: [LACKS] };
    expect((await server.job(id)).match).toMatchObject({ chosen: 'b', hosts: [{ name: 'b' }, out] });
    await expect
      .poll(async () => (await submit(server, job, { ...rest, dryRun: true })).match.hosts[1])
      .toMatchObject(out);
    expect(a.orders).toEqual([]);
  });

  test('is passed over if the folder went while the job waited, and takes the job once it is back', async () => {
    const server = await serve();
    const agent = await TestAgent.join(server, 'a');
    await server.call('POST /hosts/a/drain', { on: true });
    const { id } = await submit(server, {}, { from: '/data' });
    agent.lacks.add('/data');
    await server.call('POST /hosts/a/drain', { on: false });
    await shows(server, id).toMatchObject({
      state: 'queued',
      match: { outcome: 'never', hosts: [{ reasons: [LACKS] }] },
    });
    const other = await submit(server);
    expect((await agent.order()).job).toBe(other.id);
    agent.lacks.clear();
    expect((await agent.order(1)).job).toBe(id);
  });
});

test('a job from the form is predicted for the size of its input, as one from a terminal is', async () => {
  const server = await serve();
  const agent = await TestAgent.join(server, 'a');
  const inputsOf = (size) => ({ bytes: size * 1e6, fingerprint: String(size) });
  for (const size of [1, 2, 4]) {
    const named = { job: `run${size}`, name: 'solve', command: ['solve', 'in.dat'], inputs: inputsOf(size) };
    const starter = await server.starter(named);
    const totals = { cpuSeconds: 5, peakMemoryBytes: (size * GiB) / 8 };
    await starter.send({ atSeconds: 5, status: { totals } });
    await starter.end(5);
  }
  agent.inputs = inputsOf(16);
  const fromForm = await submit(server, { directory: '/data' }, { dryRun: true });
  const fromTerminal = await submit(server, {}, { from: '/data', inputs: agent.inputs, dryRun: true });
  expect(fromForm.predicted.memoryBytes.expected / GiB).toBeCloseTo(2);
  expect(fromForm.allocation).toEqual(fromTerminal.allocation);
});

test('what a submission cost its submitter and the server is told to the agents of their machines alone', async () => {
  const server = await serve();
  const join = (name) => TestAgent.join(server, name, { kernel: { bootId: name, memoryBytes: GiB } });
  const [here, there] = [await join('here'), await join('there')];
  const besideServer = await join(readBootId());
  await submit(server, { require: 'host.name == "there"' }, { cost: { bootId: 'here', cpuSeconds: 0.25 } });
  await there.order();
  await expect.poll(() => [here.overheadSeconds, there.overheadSeconds]).toEqual([0.25, 0]);
  await expect.poll(() => besideServer.overheadSeconds).toBeGreaterThan(0);
});

describe('a host that has gone', () => {
  /** One job runs there, and another was on its way. */
  async function goneHost() {
    const before = await serve();
    const agent = await TestAgent.join(before, 'a');
    const ids = [(await submit(before)).id, (await submit(before)).id];
    await (await agent.start()).send({ atSeconds: 1 });
    await agent.order(1);
    const server = await before.restart();
    const states = () => Promise.all(ids.map(async (id) => (await server.job(id)).state));
    return { server, ids, states, agent: Object.assign(agent, { server }) };
  }

  test('can be forgotten, and its jobs are lost until their starters report', async () => {
    const { server, ids, states, agent } = await goneHost();
    expect((await server.call('DELETE /hosts/a')).status).toBe(200);
    expect([(await server.get('/hosts')).hosts, await states()]).toEqual([[], ['lost', 'lost']]);
    for (const id of ids) expect((await server.job(id)).headline.text).toMatch(/may .*still be running/);
    const starters = [await agent.start(0), await agent.start(1)];
    expect(await states()).toEqual(['running', 'running']);
    expect(starters.flatMap(({ commands }) => commands)).not.toContainEqual({ kind: 'cancel' });
  });

  test('is not forgotten while a job of its own reports', async () => {
    const { server, ids, agent } = await goneHost();
    await agent.start(0);
    expect((await server.call('DELETE /hosts/a')).body.error.message).toContain(`still runs jobs (${ids[0]})`);
  });

  test('has jobs that can be cancelled, and that are stopped if they come back after it is forgotten', async () => {
    const { server, ids, states, agent } = await goneHost();
    for (const id of ids) await server.call(`POST /jobs/${id}/cancel`);
    expect([await states(), (await server.get('/hosts')).hosts[0].jobs]).toEqual([['cancelled', 'cancelled'], []]);
    await server.call('DELETE /hosts/a');
    expect((await TestAgent.join(server, 'a')).orders).toEqual([]);
    for (const index of [0, 1]) {
      const starter = await agent.start(index);
      await expect.poll(() => starter.commands).toContainEqual({ kind: 'cancel' });
    }
  });

  test('has jobs that can be removed once they are cancelled', async () => {
    const { server, ids } = await goneHost();
    for (const id of ids) {
      await server.call(`POST /jobs/${id}/cancel`);
      await server.call(`DELETE /jobs/${id}`);
    }
    expect((await server.get('/jobs')).total).toBe(0);
  });
});
