import { type Chart, formatNumber, hostFocus } from '@scansion/protocol';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { serve, type TestServer } from '../support/in-process.ts';

const FOCUS = hostFocus('box');

/** A thread that runs, and from some second on waits. The kernel does not say how long it waits for a core. */
function secondOf(atSeconds: number, waitsFromSeconds: number) {
  const waits = atSeconds >= waitsFromSeconds;
  const values = { 'cpu.cores': waits ? 0 : 1, 'threads.count': 1, ...(waits && { 'wait.io': 1 }) };
  return { atSeconds, samples: { [FOCUS]: values } };
}

async function download(server: TestServer, file: string): Promise<string> {
  return (await server.request(`GET /jobs/j1/${file}`)).text();
}

function meanIn({ series }: Chart, metric: string): number {
  const { buckets = [], weights } = series.find((each) => each.metric === metric) ?? {};
  const weighed = buckets.map(([at, , mean]) => ({ mean, weight: new Map(weights).get(at) ?? 1 }));
  const total = weighed.reduce((sum, { weight }) => sum + weight, 0);
  return weighed.reduce((sum, { mean, weight }) => sum + (mean * weight) / total, 0);
}

// The longer runs have buckets of one width on the page and another in the report, the last of them not full.
test.each([
  [17, 4],
  [304, 1],
  [1201, 13],
])('in a run of %i s, a wait in the last %i s has one mean in chart, report and export', async (seconds, waited) => {
  const server = await serve();
  const starter = await server.starter();
  const frames = Array.from({ length: seconds }, (_, index) => secondOf(index + 1, seconds - waited + 1));
  while (frames.length > 0) await starter.send(...frames.splice(0, 100));
  await starter.end(seconds);

  const rows: Record<string, string>[] = parse(await download(server, 'export.csv'), { columns: true });
  const waits = rows.filter(({ metric }) => metric === 'wait.io').map(({ value }) => Number(value));
  expect(waits).toEqual([...Array(seconds - waited).fill(0), ...Array(waited).fill(1)]);
  const chart = await server.get<Chart>('/jobs/j1/chart');
  expect(meanIn(chart, 'wait.io')).toBeCloseTo(waited / seconds, 6);
  const report = (await download(server, 'report.html')).replace(/<[^>]*>/g, '');
  expect(report).toContain(`I/O ${formatNumber(waited / seconds)}`);

  for (const metrics of [rows, chart.series].map((list) => new Set(list.map(({ metric }) => metric)))) {
    expect(metrics).toEqual(new Set(['cpu.cores', 'threads.count', 'wait.io']));
  }
  expect(report).not.toContain('Waiting for a core');
});

test('a lost sample, and a metric that starts late but is no wait, stay unknown', async () => {
  const server = await serve();
  const last = { atSeconds: 5, samples: { [FOCUS]: { 'threads.count': 1, 'wait.io': 1, 'cpu.waitingThreads': 1 } } };
  await (await server.starter()).send(secondOf(1, 5), secondOf(2, 5), last);
  const { series } = await server.get<Chart>('/jobs/j1/chart');
  expect(Object.fromEntries(series.map(({ metric, buckets }) => [metric, buckets.map(([at]) => at)]))).toMatchObject({
    'wait.io': [1, 2, 5],
    'cpu.waitingThreads': [5],
  });
});

test('an open page is sent the earlier zeros when a wait is first seen, and then deltas again', async () => {
  const server = await serve();
  const starter = await server.starter();
  await starter.send(...[1, 2, 3, 4].map((second) => secondOf(second, 5)));
  const viewer = server.viewer();
  viewer.watch('chart', { kind: 'chart', job: 'j1' });
  const chart = () => viewer.updates<Chart>('chart').at(-1);
  const waits = () => chart()?.series.find(({ metric }) => metric === 'wait.io');
  await expect.poll(chart).toBeDefined();
  await starter.send(secondOf(5, 5));
  await expect.poll(() => waits()?.buckets.map(([, , mean]) => mean)).toEqual([0, 0, 0, 0, 1]);
  await starter.send(secondOf(6, 5));
  await expect.poll(() => chart()?.sinceSeconds).toBe(5);
});
