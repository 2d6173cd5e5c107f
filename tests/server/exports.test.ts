import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { work } from '../support/farm-frames.ts';
import { serve, type TestServer, TOKEN } from '../support/in-process.ts';

const download = (server: TestServer, path: string, signal?: AbortSignal) =>
  server.request(`GET /jobs/${path}`, undefined, TOKEN, signal);
const csvRows = async (server: TestServer, job: string) =>
  parse(await (await download(server, `${job}/export.csv`)).text(), { columns: true });

async function parquetRows(server: TestServer, job: string) {
  const file = join(server.options.home, 'got.parquet');
  writeFileSync(file, Buffer.from(await (await download(server, `${job}/export.parquet`)).arrayBuffer()));
  const instance = await DuckDBInstance.create();
  const read = await (await instance.connect()).runAndReadAll('FROM read_parquet(?)', [file]);
  instance.closeSync();
  return read.getRowObjectsJS();
}

test("both formats hold each starter's samples, and nothing of another job", async () => {
  const server = await serve();
  await work(await server.starter({ job: 'other' }), 1, 1, 3);
  const focus = '/Pattern/a,"b"\nżółć';
  await (await server.starter({ name: "=1+1 it's" })).send({
    atSeconds: 1.5,
    samples: { [focus]: { 'cpu.cores': 0.25, own: -3 } },
  });
  await (await server.starter({ starter: 's2', host: '@two' })).send({
    atSeconds: 2,
    samples: { '/Machine/two': { 'memory.bytes': 2 ** 40 } },
  });
  const time = new Date((await server.job()).startedAt + 1500);
  const first = { job: 'j1', host: 'box', focus, metric: 'cpu.cores', unit: 'cores' };
  expect(await csvRows(server, 'j1')).toMatchObject([
    { ...first, name: "'=1+1 it's", time: time.toISOString(), seconds: '1.5', value: '0.25' },
    { metric: 'own', value: '-3.0', unit: '' },
    { host: "'@two", focus: '/Machine/two', value: `${2 ** 40}.0` },
  ]);
  expect(await parquetRows(server, 'j1')).toMatchObject([
    { ...first, name: "=1+1 it's", time, seconds: 1.5, value: 0.25 },
    { metric: 'own', value: -3, unit: null },
    { host: '@two', value: 2 ** 40 },
  ]);
});

test('no name makes a formula, and a job with no samples gives an empty table', async () => {
  const server = await serve();
  for (const [index, name] of ['+1', '-1', '@SUM(A1)', '\t=1', '\r=1', '  =1'].entries()) {
    await (await server.starter({ job: `j${index}`, name })).send({ atSeconds: 1, samples: { '/a': { b: 1 } } });
    expect(await csvRows(server, `j${index}`)).toMatchObject([{ name: `'${name}` }]);
  }
  await server.call('POST /jobs', { job: { name: 'queued', command: ['solve'] } });
  const response = await download(server, 'queued/export.csv');
  expect(response.headers.get('content-disposition')).toMatch(/^attachment; filename="?queued-\w+\.csv/);
  expect(await response.text()).toBe('job,name,host,time,seconds,focus,metric,value,unit\n');
  expect(await parquetRows(server, 'queued')).toEqual([]);
});

test('readers that stall hold up neither jobs nor charts, and leave nothing behind', async () => {
  const server = await serve();
  const starter = await server.starter({ name: 'n'.repeat(200) });
  const values = Object.fromEntries(Array.from({ length: 1000 }, (_, index) => [`m${index}`, index]));
  await starter.send(
    ...Array.from({ length: 60 }, (_, index) => ({
      atSeconds: index + 1,
      samples: { [`/${'f'.repeat(190)}`]: values },
    })),
  );
  const leave = new AbortController();
  const stalled = await Promise.all([1, 2, 3, 4].map(() => download(server, 'j1/export.csv', leave.signal)));
  expect(stalled.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
  expect((await server.call('GET /jobs/j1/export.csv')).body.error.message).toContain('4 exports are under way');
  await starter.end(61);
  await server.get('/jobs/j1/chart');
  leave.abort();
  await expect.poll(() => readdirSync(join(server.options.home, 'exports'))).toEqual([]);
  expect((await (await download(server, 'j1/export.csv')).text()).split('\n')).toHaveLength(60_002);
});

test("a long job's report is small, and keeps a gap and a peak", async () => {
  const server = await serve();
  const starter = await server.starter();
  const frames = Array.from({ length: 2000 }, (_, index) => ({
    atSeconds: index < 1000 ? index + 1 : index + 1000,
    samples: { '/Machine/box': { 'memory.bytes': index === 500 ? 2 ** 30 : 2 ** 20 } },
  }));
  for (let from = 0; from < frames.length; from += 200) await starter.send(...frames.slice(from, from + 200));
  const html = await (await download(server, 'j1/report.html')).text();
  expect(html.length).toBeLessThan(100_000);
  expect(html).toContain('>1 GiB<');
  const lines = [...html.matchAll(/<path d="([^"]{200,})"/g)].map(([, path]) => path.match(/M/g).length);
  expect(lines).toContain(2);
});
