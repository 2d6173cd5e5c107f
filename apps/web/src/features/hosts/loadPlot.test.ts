import { expect, test } from 'vitest';
import { formatPast, hostPlot, ownerLoads, poolLoads } from './loadPlot.ts';

const host = {
  name: 'a',
  raw: [null, 0.9, 0.7, null],
  smoothed: [null, 0.5, 0.6, null],
  heard: [null, 0.1, 0.6, 0.6],
  pool: [null, 0, 0.2, null],
  reports: [0, 0, 1, 0],
};

test.each([
  [0, 'now'],
  [-45, '45 s ago'],
  [-120, '2 min ago'],
  [-150, '2 min 30 s ago'],
  [-3 * 86_400, '3 d ago'],
])('%d is %s', (seconds, text) => expect(formatPast(seconds)).toBe(text));

test('a quiet host keeps its last load, and one that was not heard has none', () => {
  expect(ownerLoads(host)).toEqual([null, 0.5, 0.6, 0.6]);
  expect(poolLoads(host, 0.25)).toEqual([null, 0, 0.2, 0.25]);
});

test('the last bucket ends now, and each report is a dot on what was heard', () => {
  const plot = hostPlot({ fromAt: 0, bucketSeconds: 2, hosts: [host] }, host);
  expect(plot.span).toEqual({ fromSeconds: -8, toSeconds: 0 });
  expect(plot.traces.map(({ buckets }) => buckets.at(-1)?.[0])).toEqual([-2, -2, 0]);
  expect(plot.dots).toEqual([[-2, 0.6]]);
});
