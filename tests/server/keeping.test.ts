// Long jobs, old jobs, and copies of the store.
import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { startServer } from '../../apps/server/src/index.ts';
import { log } from '../../apps/server/src/log.ts';
import { openStore } from '../../apps/server/src/store/open.ts';
import { farmFrame, work } from '../support/farm-frames.ts';
import { makeOptions, serve, type TestServer, TOKEN } from '../support/in-process.ts';

const MiB = 1024 * 1024;
const HOST = '/Machine/box';
const fileOf = ({ home }) => join(home, 'scansion.duckdb');
const download = (server: TestServer, path: string, token = TOKEN) => server.request(`GET ${path}`, undefined, token);
const bucketsOf = async (server: TestServer, metric: string, query = '', job = 'j1') =>
  (await server.get(`/jobs/${job}/chart${query}`)).series.find((one) => one.metric === metric)?.buckets;

/** Numbers that do not pack, from a seed. */
function noise(seed: string, count: number): number[] {
  const bytes = createHash('shake256', { outputLength: 4 * count })
    .update(seed)
    .digest();
  return Array.from({ length: count }, (_, at) => bytes.readUInt32LE(4 * at));
}

/** A run of about 2 MiB, whose peak is in its 77th second. */
async function runHeavy(server: TestServer, job: string, ends = true): Promise<void> {
  const starter = await server.starter({ job, name: job, command: [job], nowSeconds: 300 });
  for (let first = 1; first <= 250; first += 50) {
    const frames = Array.from({ length: 50 }, (_, at) => {
      const frame = farmFrame(1, first + at);
      const text = Buffer.from(Uint32Array.from(noise(`${job} ${first + at}`, 2000)).buffer).toString('base64');
      const events = Array.from({ length: 10 }, (_, part) => ({ kind: 'note', text: text.substr(1000 * part, 1000) }));
      frame.samples[HOST]['memory.bytes'] = first + at === 77 ? 900 * MiB : MiB;
      const totals = { cpuSeconds: first + at, peakMemoryBytes: 900 * MiB };
      return {
        ...frame,
        status: { ...frame.status, totals },
        events: first + at < 225 ? events : [{ kind: 'a', text: '' }],
      };
    });
    await starter.send(...frames);
  }
  const quiet = Array.from({ length: 50 }, () => ({ kind: 'note', text: '' }));
  await starter.send(...Array.from({ length: 4 }, () => ({ atSeconds: 250, events: quiet })));
  if (ends) await starter.end(250);
}

test("a long job's charts and lanes are the same from its summaries as from its samples", async () => {
  let server = await serve();
  const starter = await server.starter();
  const values = noise('long', 600).map((one) => (one % 1000) / 100);
  const frames = values.map((value, at) => ({
    atSeconds: 50 * (at + 1),
    samples: { [HOST]: { load: value } },
    spans: [[at % 2, 50 * at, 50 * at + 40, 1, 40]],
  }));
  for (let at = 0; at < frames.length; at += 200) await starter.send(...frames.slice(at, at + 200));
  await starter.send({ atSeconds: 1_100_000, samples: { [HOST]: { load: 1 } } });
  const expectTrue = async () => {
    for (const [from, to, width] of [
      [0, 1_100_000, 2048],
      [5000, 28_000, 32],
      [10_000, 14_000, 8],
    ]) {
      const buckets = await bucketsOf(server, 'load', `?fromSeconds=${from}&toSeconds=${to}`);
      const first = Math.floor(from / width) * width;
      const until = (Math.floor(to / width) + 1) * width;
      const byBucket = new Map<number, number[]>();
      for (const [second, value] of [...values.map((value, at) => [50 * (at + 1), value]), [1_100_000, 1]]) {
        const at = Math.floor(second / width) * width;
        if (at >= first && at < until) byBucket.set(at, [...(byBucket.get(at) ?? []), value]);
      }
      const meanOf = (all: number[]) => expect.closeTo(all.reduce((sum, one) => sum + one) / all.length, 3);
      expect(buckets).toEqual([...byBucket].map(([at, all]) => [at, Math.min(...all), meanOf(all), Math.max(...all)]));
    }
    const { lanes } = await server.get('/jobs/j1/lanes?fromSeconds=0');
    expect(lanes.map((lane) => lane.reduce((sum, span) => sum + span[3], 0))).toEqual([300, 300]);
  };
  await expectTrue();
  const hasWidths = async () => {
    const options = makeOptions();
    mkdirSync(options.home);
    writeFileSync(fileOf(options), Buffer.from(await (await download(server, '/backup')).arrayBuffer()));
    const store = await openStore(options.home);
    return store
      .read('SELECT DISTINCT bucket_seconds AS width FROM summaries ORDER BY ALL')
      .finally(() => store.close());
  };
  await expect.poll(hasWidths, { interval: 500 }).toEqual([{ width: 16 }, { width: 128 }]);
  server = await server.restart();
  await expectTrue();
});

test('the amounts of starters that share a host add up, and its own figures do not', async () => {
  const server = await serve();
  for (const id of ['s1', 's2'])
    await work(await server.starter({ starter: id, nowSeconds: id === 's1' ? 0 : 30 }), 1, 1, 3);
  expect(await bucketsOf(server, 'cpu.cores')).toEqual([1, 2, 3].map((second) => [second, 2, 2, 2]));
  expect(await bucketsOf(server, 'host.cores')).toEqual([1, 2, 3].map((second) => [second, 2, 2, 2]));
});

test('after a crash, a job goes on from its checkpoint as if nothing had happened', async () => {
  const server = await serve();
  const starter = await server.starter();
  await work(starter, 1, 1, 170);
  await server.call('POST /jobs/j1/actions', { knob: 'workers', value: 2 });
  await work(starter, 2, 171, 172);
  const options = makeOptions();
  cpSync(server.options.home, options.home, { recursive: true });
  const recovered = await serve(options);
  const again = await recovered.starter({ nowSeconds: 172 });
  for (const one of [starter, again]) await work(one, 2, 173, 200);
  expect((await recovered.job()).actions).toMatchObject([{ verdict: 'helped' }]);
  for (const part of ['', '/chart', '?atSeconds=171.5']) {
    expect(await recovered.get(`/jobs/j1${part}`)).toEqual(await server.get(`/jobs/j1${part}`));
  }
});

test('an old run is downsampled, which frees disk and keeps its page, its peaks and its lesson', async () => {
  const server = await serve();
  for (const job of ['j1', 'j2']) await runHeavy(server, job);
  await work(await server.starter({ job: 'live' }), 1, 1, 5);
  const [job, needs] = [await server.job(), await server.get('/jobs/j1/needs')];
  await server.running.close();
  const wholeBytes = statSync(fileOf(server.options)).size;

  const later = await serve({ ...server.options, keeping: { days: 1e-9, mostBytes: 2 ** 33 } });
  await expect.poll(() => statSync(fileOf(later.options)).size).toBeLessThan(wholeBytes - 3 * MiB);
  expect(await later.job()).toEqual({ ...job, foldedSeconds: 8, unavailable: [expect.stringContaining('old run')] });
  expect(await later.get('/jobs/j1/needs')).toEqual(needs);
  const buckets = await bucketsOf(later, 'memory.bytes', '?fromSeconds=70&toSeconds=80');
  expect(buckets.map(([second, , , max]) => [second, max / MiB])).toEqual([
    [64, 1],
    [72, 900],
    [80, 1],
  ]);
  for (const path of ['?atSeconds=9', '/export.csv']) {
    expect((await later.call(`GET /jobs/j1${path}`)).body.error.message).toMatch(
      /downsampled to buckets of 8 s.*--keep-days/,
    );
  }
  await work(await later.starter({ job: 'live', nowSeconds: 5 }), 1, 6, 7);
  expect(await bucketsOf(await later.restart(), 'cpu.cores', '', 'live')).toHaveLength(7);
});

test('over its size, the store downsamples the oldest runs, and removes them only if that is not enough', async () => {
  let server = await serve();
  const ids = ['j1', 'j2', 'j3', 'j4', 'j5'];
  for (const job of ids) await runHeavy(server, job);
  const mostBytes = (await (await download(server, '/backup')).arrayBuffer()).byteLength - MiB;
  await server.running.close();
  const size = () => statSync(fileOf(server.options)).size;
  server = await serve({ ...server.options, keeping: { days: 30, mostBytes } });
  await expect.poll(size).toBeLessThan(mostBytes);
  expect([(await server.job('j1')).foldedSeconds, (await server.job('j5')).foldedSeconds]).toEqual([8, null]);

  await server.running.close();
  server = await serve({ ...server.options, keeping: { days: 30, mostBytes: 1000 } });
  await expect.poll(async () => (await server.get('/jobs')).total).toBe(0);
  await server.starter({ job: 'next', name: 'j1', command: ['j1'] });
  expect((await server.get('/jobs/next/needs')).predicted).toMatchObject({ level: 'same-command', runCount: 1 });
});

test('running jobs that fill the store by themselves cost it no other job', async () => {
  const server = await serve();
  await runHeavy(server, 'j1');
  await runHeavy(server, 'live', false);
  await server.running.close();
  const warn = vi.spyOn(log, 'warn');
  const later = await serve({ ...server.options, keeping: { days: 30, mostBytes: MiB } });
  await expect.poll(() => warn.mock.calls.join()).toContain('no more can be freed');
  expect([(await later.job('j1')).foldedSeconds, (await later.job('live')).state]).toEqual([8, 'running']);
});

test('a backup that is taken while frames come holds all that was acknowledged, and restores', async () => {
  const server = await serve();
  const starter = await server.starter();
  await work(starter, 1, 1, 150);
  await server.call('PUT /rules/mine', { text: 'id: mine\nwhen: farm.workers < 3\nsay: Grow.\n', base: null });
  const viewer = await server.newToken('viewer');
  expect((await download(server, '/backup', viewer)).status).toBe(403);
  let isTaken = false;
  const taking = download(server, '/backup').finally(() => {
    isTaken = true;
  });
  while (!isTaken) await work(starter, 1, starter.lastSeq + 1, starter.lastSeq + 1);

  const options = makeOptions();
  mkdirSync(options.home);
  writeFileSync(fileOf(options), Buffer.from(await (await taking).arrayBuffer()));
  const restored = await serve(options);
  const { lastSeq } = await restored.starter();
  expect(lastSeq).toBeGreaterThanOrEqual(150);
  const rows = (await (await download(restored, '/jobs/j1/export.csv', viewer)).text()).match(/,cpu\.cores,/g);
  expect(rows).toHaveLength(lastSeq);
  expect(await restored.get('/rules/mine')).toMatchObject({ text: expect.stringContaining('Grow.') });
});

test('damage in the middle of the store is named when it is met, and the file is not replaced', async () => {
  const server = await serve();
  await runHeavy(server, 'j1');
  await server.running.close();
  const file = fileOf(server.options);
  const whole = readFileSync(file);
  const told = new Set<string>();
  for (const share of [0, 0.1, 0.3, 0.5, 0.7, 0.9]) {
    const at = Math.floor(share * whole.length);
    const bytes = Buffer.from(whole).fill(7, at, at + 20_000);
    const options = makeOptions();
    mkdirSync(options.home);
    writeFileSync(fileOf(options), bytes);
    const running = await startServer(options).catch((error: Error) => error);
    if (running instanceof Error) told.add(running.message);
    else {
      const headers = { authorization: `Bearer ${TOKEN}` };
      const answer = await fetch(`http://127.0.0.1:${running.port}/api/v1/backup`, { headers });
      if (answer.ok) await answer.arrayBuffer();
      else told.add((await answer.json()).error.message);
      await running.close();
    }
    expect(readFileSync(fileOf(options)).equals(bytes), `damage at ${share}`).toBe(true);
  }
  expect(told.size).toBeGreaterThan(1);
  for (const message of told) expect(message).toMatch(/is damaged.*Restore it from a backup/);
});
