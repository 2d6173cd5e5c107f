import type { Hello, JobNeeds, Submitted } from '@scansion/protocol';
import { expect, test, vi } from 'vitest';
import { log } from '../../apps/server/src/log.ts';
import { openStore } from '../../apps/server/src/store/open.ts';
import type { Transaction } from '../../apps/server/src/store/transaction.ts';
import { serve, type TestServer } from '../support/in-process.ts';

const MiB = 2 ** 20;
const needsOf = (server: TestServer, job: string) => server.get<JobNeeds>(`/jobs/${job}/needs`);
const totalsAt = (atSeconds: number, peak: number) => ({
  atSeconds,
  status: { totals: { cpuSeconds: 2 * atSeconds, peakMemoryBytes: peak * MiB } },
});

async function run(
  server: TestServer,
  job: string,
  peak: number,
  hello: Partial<Hello> = {},
  exitCode: number | null = 0,
) {
  const starter = await server.starter({ job, ...hello });
  await starter.send({ ...totalsAt(10, peak), end: { exitCode, cancelled: false } });
  return starter;
}

/** Works on the store while the server is stopped. */
async function offline<Result>(server: TestServer, work: (transaction: Transaction) => Promise<Result>) {
  await server.running.close();
  const database = await openStore(server.options.home);
  return database.write(work).finally(() => database.close());
}

test('a job that is removed leaves no row and teaches nothing, and one that runs is kept', async () => {
  const server = await serve();
  await run(server, 'j1', 100);
  const second = await server.starter({ job: 'j2' });
  expect((await server.call('DELETE /jobs/j2')).body.error.message).toContain('has not ended');
  await server.call('DELETE /jobs/j1');
  expect((await server.call('GET /jobs/j1')).status).toBe(404);
  expect((await needsOf(server, 'j2')).predicted).toBeNull();
  await second.end(5);
  await server.call('DELETE /jobs/j2');
  const left = ['jobs', 'starters', 'final_states', 'blocks', 'runs'].map((table) => `SELECT job_key FROM ${table}`);
  expect(await offline(server, (store) => store.read(left.join(' UNION ALL ')))).toEqual([]);
});

test('a job is predicted from the runs before it, and the next from it too', async () => {
  const server = await serve();
  await run(server, 'j1', 100);
  expect(await needsOf(server, 'j1')).toMatchObject({
    predicted: null,
    next: { level: 'same-command', runCount: 1, cores: { reserve: 2 }, secondsByHost: [{ host: 'box', seconds: 10 }] },
    requested: { cores: null, memoryBytes: null },
    used: { cores: 2, peakMemoryBytes: 100 * MiB, seconds: 10 },
  });
  const second = await server.starter({ job: 'j2' });
  await second.send(totalsAt(4, 300));
  expect(await needsOf(server, 'j2')).toMatchObject({ next: { runCount: 1 }, used: { seconds: 4 } });
  await second.end(5);
  expect(await needsOf(server, 'j2')).toMatchObject({ predicted: { runCount: 1 }, next: { runCount: 2 } });
  expect((await needsOf(server, 'j1')).predicted).toBeNull();
});

test('a job is one run, however often its end is told', async () => {
  const server = await serve();
  await (await run(server, 'j1', 100)).end(11);
  expect((await needsOf(server, 'j1')).next?.runCount).toBe(1);
  // A second starter opens the job again.
  await run(server, 'j1', 50, { starter: 's2' });
  expect((await needsOf(server, 'j1')).next?.runs).toMatchObject([{ peakMemoryBytes: 150 * MiB }]);
});

test('a lost job is a lower bound, and a typing error is no run', async () => {
  const server = await serve();
  await run(server, 'j1', 100, {}, null);
  await (await server.starter({ job: 'j2' })).end(0.01, 127);
  expect((await needsOf(server, 'j2')).next).toMatchObject({ seconds: null, runs: [{ id: 'j1', isLowerBound: true }] });
});

test('a submission is filled in from plain runs, and one that never starts is no run', async () => {
  const server = await serve();
  await run(server, 'j1', 1000);
  const job = { command: ['xargs', 'xz'], memory: '100M' };
  const { body } = await server.call<Submitted>('POST /jobs', { job, from: '/data' });
  expect(body.allocation).toMatchObject({ cores: 2, coresFrom: 'model', memoryFrom: 'request' });
  await server.call(`POST /jobs/${body.id}/cancel`);
  expect(await needsOf(server, body.id ?? '')).toMatchObject({
    predicted: { level: 'same-command' },
    next: { level: 'same-command', runCount: 1 },
    requested: { cores: null, memoryBytes: 100 * MiB },
    used: null,
    warnings: [expect.stringContaining('--memory 1.3G')],
  });
});

test('a start catches up on jobs with no row, or with the row of a job that was lost', async () => {
  const first = await serve();
  await Promise.all(Array.from({ length: 45 }, (_, at) => run(first, `j${at}`, 100)));
  await offline(first, (store) => store.run(`DELETE FROM runs WHERE job_key > 2; UPDATE runs SET state = 'lost'`));
  const second = await serve(first.options);
  expect((await needsOf(second, 'j0')).next?.runCount).toBeGreaterThan(20);
  await vi.waitFor(async () => expect((await needsOf(second, 'j0')).next?.runCount).toBe(45), { timeout: 30_000 });
  await second.running.close();
  const third = await serve(first.options);
  const rows = await offline(third, (store) => store.read('SELECT state, count(*)::INTEGER AS n FROM runs GROUP BY 1'));
  expect(rows).toEqual([{ state: 'succeeded', n: 45 }]);
});

test('runs outlive their jobs', async () => {
  const first = await serve();
  await run(first, 'j1', 100);
  await run(first, 'j2', 100);
  await offline(first, (store) => store.run(`DELETE FROM jobs WHERE id = 'j1'`));
  expect((await needsOf(await serve(first.options), 'j2')).next?.runCount).toBe(2);
});

test('a failure to record is logged, and the job is kept', async ({ onTestFinished }) => {
  const logged = vi.spyOn(log, 'error').mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const first = await serve();
  await offline(first, (store) => store.run('ALTER TABLE runs ALTER name_key TYPE INTEGER'));
  const server = await serve(first.options);
  await run(server, 'j1', 100);
  await vi.waitFor(() => expect(logged).toHaveBeenCalledWith(expect.anything(), expect.stringContaining('record')));
  expect((await server.job()).state).toBe('succeeded');
});
