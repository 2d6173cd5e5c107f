import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Database } from '../../apps/server/src/store/database.ts';
import { startEngine } from '../../apps/server/src/store/engine.ts';
import { packState, unpackState } from '../../apps/server/src/store/records.ts';
import { removeForGood } from '../../apps/server/src/store/remove-job.ts';
import { filesHolding } from '../support/files-holding.ts';
import { serve, withStoreOfFormat } from '../support/in-process.ts';
import { TestAgent } from '../support/test-agent.ts';

const SECRET = 'hunter2';
const COMMAND = ['sync', '--token', SECRET];
const MASKED = ['sync', '--token', '***'];
const OUT_OF_MEMORY = { atSeconds: 1, end: { exitCode: 137, cancelled: false, outOfMemory: true } };
const PROCESS = {
  ...{ pid: 2, parentPid: 1, program: 'sync', command: COMMAND.join(' '), doing: 'running' },
  ...{ cpuCores: 1, memoryBytes: 1, threads: 1, ageSeconds: 1, charted: false },
};

const submit = async (server, command = COMMAND) =>
  (await server.call('POST /jobs', { job: { command, memory: '1G' } })).body;

async function change(home, work) {
  const file = join(home, 'scansion.duckdb');
  const database = new Database(file, () => startEngine(file));
  await database.write(work);
  await database.close();
}

describe("a submitted job's true command", () => {
  test('outlasts a restart in the queue, serves a retry, and is on disk only while the job waits', async () => {
    const first = await serve();
    const { home } = first.options;
    const { id, spec } = await submit(first);
    expect(spec.command).toEqual(MASKED);
    const server = await first.restart();
    expect(filesHolding(home, SECRET)).toEqual([`commands/${id}`]);
    expect(statSync(join(home, 'commands', id)).mode & 0o077).toBe(0);

    const agent = await TestAgent.join(server, 'a');
    const starter = await agent.start(0);
    expect(filesHolding(home, SECRET)).toEqual([]);
    await starter.send(OUT_OF_MEMORY);
    expect(filesHolding(home, SECRET)).toEqual([`commands/${id}`]);
    await (await agent.start(1)).end(1);
    expect(agent.orders.map(({ command }) => command)).toEqual([COMMAND, COMMAND]);
    expect(filesHolding(home, SECRET)).toEqual([]);
    expect(await server.job(id)).toMatchObject({ state: 'succeeded', command: MASKED });
  });

  test('goes with a cancel, and a mask is never run in its place', async () => {
    const first = await serve();
    const folder = join(first.options.home, 'commands');
    const [cancelled, restored] = [await submit(first), await submit(first)];
    const starred = await submit(first, ['echo', '***']);
    await first.call(`POST /jobs/${cancelled.id}/cancel`);
    expect(readdirSync(folder).sort()).toEqual([restored.id, starred.id].sort());
    expect((await submit(first, MASKED)).error.message).toContain('Put the secret in its place');

    rmSync(join(folder, restored.id));
    const server = await first.restart();
    const agent = await TestAgent.join(server, 'a');
    await expect.poll(async () => (await server.job(restored.id)).headline.text).toContain('Submit it again');
    expect(await agent.order()).toMatchObject({ command: ['echo', '***'] });
    expect(agent.orders).toHaveLength(1);
  });
});

describe('what the first release did not mask', () => {
  test('is masked before a recording of it is stored', async () => {
    const server = await serve();
    const starter = await server.starter({ command: COMMAND });
    await starter.send({ atSeconds: 1, status: { processes: [PROCESS] } });
    expect(await server.job()).toMatchObject({ command: MASKED, processes: [{ command: "sync --token '***'" }] });
    expect(filesHolding(server.options.home, SECRET)).toEqual([]);
  });

  test('is masked when its store is shown, is not found by a search, and still runs if it was queued', async () => {
    const options = withStoreOfFormat(1);
    await change(options.home, async (store) => {
      const commands = ['"command":\\[[^\\]]*\\]', `"command":${JSON.stringify(COMMAND)}`];
      for (const [table, column] of Object.entries({ jobs: 'summary', starters: 'identity', journal: 'changes' })) {
        await store.run(`UPDATE ${table} SET ${column} = regexp_replace(${column}, ?, ?)`, commands);
      }
      await store.run('UPDATE jobs SET search_text = search_text || ?', [COMMAND.join(' ')]);
      for (const { job_key, state } of await store.read('SELECT * FROM final_states')) {
        const final = unpackState(state);
        for (const { status } of final.starters) status.processes = [PROCESS];
        await store.run('UPDATE final_states SET state = ? WHERE job_key = ?', [packState(final), job_key]);
      }
    });
    const server = await serve(options);

    const { jobs } = await server.get('/jobs');
    expect(jobs.map(({ command }) => command)).toEqual(Array(6).fill(MASKED));
    expect((await server.get(`/jobs?search=${SECRET}`)).total).toBe(0);
    expect((await server.get('/jobs?search=--token')).total).toBe(6);
    expect((await server.job('tuned')).processes).toMatchObject([{ command: "sync --token '***'" }]);
    for (const path of [...jobs.map(({ id }) => id), 'tuned?atSeconds=10', 'tuned/compare/long']) {
      expect(JSON.stringify(await server.get(`/jobs/${path}`)), path).not.toContain(SECRET);
    }
    expect(await (await TestAgent.join(server, 'a')).order()).toMatchObject({ command: COMMAND });
  });
});

describe('the text of a removed run', () => {
  test('is erased at the next start if the server did not get to it', async () => {
    const first = await serve();
    const { home } = first.options;
    await (await first.starter({ name: SECRET })).end(1);
    await (await first.starter({ job: 'j2' })).end(1);
    await first.running.close();
    await change(home, (store) => removeForGood(store, [1]));
    expect(filesHolding(home, SECRET)).toEqual(['scansion.duckdb']);
    const server = await serve(first.options);
    await expect.poll(() => filesHolding(home, SECRET)).toEqual([]);
    expect((await server.get('/jobs')).jobs).toMatchObject([{ id: 'j2' }]);
  });

  test('is erased from a store with more long rows than fit in the usual memory', async () => {
    const first = await serve();
    const { home } = first.options;
    await (await first.starter({ name: SECRET })).end(1);
    await (await first.starter({ job: 'j2' })).end(1);
    await first.running.close();
    await change(home, async (store) => {
      await store.run("SET memory_limit = '1GB'");
      await store.run("INSERT INTO call_trees SELECT 2, range, range || repeat('x', 70000) FROM range(2048)");
    });
    const server = await serve(first.options);
    expect((await server.call('POST /jobs/remove', { jobs: ['j1'] })).body.removed).toHaveLength(1);
    await expect.poll(() => filesHolding(home, SECRET), { interval: 1000 }).toEqual([]);
    expect((await server.get('/jobs')).jobs).toMatchObject([{ id: 'j2' }]);
  });

  test('stays gone if the server is killed as the copy takes the place of the store', async () => {
    const first = await serve();
    const file = join(first.options.home, 'scansion.duckdb');
    await (await first.starter()).end(1);
    await first.running.close();
    writeFileSync(`${file}.ready`, readFileSync(file));
    for (const old of [file, `${file}.wal`]) writeFileSync(old, SECRET);
    const server = await serve(first.options);
    expect(await server.job()).toMatchObject({ state: 'succeeded' });
    expect([existsSync(`${file}.ready`), filesHolding(first.options.home, SECRET)]).toEqual([false, []]);
  });

  test('is never that of every run, for want of a choice', async () => {
    const server = await serve();
    await (await server.starter()).end(1);
    for (const body of [{}, { labels: {} }, { jobs: [] }, { dryRun: false }, { jobs: ['j1'], olderThanDays: 1 }]) {
      expect((await server.call('POST /jobs/remove', body)).status, JSON.stringify(body)).toBe(400);
    }
    expect((await server.get('/jobs')).total).toBe(1);
  });
});
