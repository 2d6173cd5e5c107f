import { expect, test } from 'vitest';
import { parseSeries } from '../../ui/seriesAddress.ts';
import { chartsOf, linesOf } from './comparison.ts';

const charts = (...address: string[]) =>
  chartsOf(linesOf(parseSeries(address))).map(({ title, traces }) => [title, ...traces.map(({ label }) => label)]);

test('series with one unit share a chart, and a tool’s metric has its own', () => {
  expect(charts('cpu.cores/Machine/a/xz', 'gpu.heat/Machine/a', 'cpu.cores/Machine/a/cat')).toEqual([
    ['Cores', 'Running · xz', 'Running · cat'],
    ['gpu.heat', 'gpu.heat · a'],
  ]);
});

test('labels that would be the same are written in full', () => {
  expect(charts('cpu.cores/Machine/a/xz', 'cpu.cores/Pattern/xz')).toEqual([
    ['Cores', 'cpu.cores · /Machine/a/xz', 'cpu.cores · /Pattern/xz'],
  ]);
});

test('nonsense and repeats in the address are left out', () => {
  expect(charts('', '/Machine', 'cpu.cores', 'x/a', 'x/a')).toEqual([['x', 'x · a']]);
});
