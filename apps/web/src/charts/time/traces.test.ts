import type { Bucket } from '@scansion/protocol';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CHART_SPECS } from '../../features/timeline/chartSpecs.ts';
import { SeriesBuffer } from '../../live/seriesBuffer.ts';
import { averageOf, bucketAt, meanLine, rangeStrokes, smooth, stack, tracesOf } from './traces.ts';

const flat = (at: number, value: number): Bucket => [at, value, value, value];

test('ranks that spin inside MPI are taken out of the running threads', () => {
  const buffer = new SeriesBuffer();
  const series = [
    { metric: 'cpu.cores', focus: '/Machine/a', buckets: [flat(1, 2), flat(2, 2)] },
    { metric: 'wait.spinningCores', focus: '/Machine/a', buckets: [flat(2, 0.5)] },
  ];
  buffer.apply({ bucketSeconds: 1, sinceSeconds: 0, series });
  const traces = CHART_SPECS.filter(({ title }) => title === 'Work and waits').flatMap((spec) =>
    tracesOf(spec, buffer),
  );
  expect(traces).toMatchObject([{ label: 'Running', buckets: [flat(1, 2), flat(2, 1.5)] }]);
});

test('a line breaks once for each gap, and takes no value that was not measured', () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(30)), fc.constantFrom(1, 8), (steps, width) => {
      const buckets = steps.toSorted((a, b) => a - b).map((step) => flat(step * width, 7));
      const values = meanLine(buckets, width).map(([, value]) => value);
      const runs = steps.filter((step) => !steps.includes(step - 1));
      expect(values.filter((value) => value !== 7)).toEqual(runs.map(() => null));
    }),
    { seed: 1 },
  );
});

test('the cursor finds nothing in a gap', () => {
  const buckets = [flat(1, 5), flat(3, 6)];
  expect([1.2, 2, 2.8, 9].map((seconds) => bucketAt(buckets, seconds, 1)?.[2])).toEqual([5, undefined, 6, undefined]);
});

test('a peak survives a wide bucket', () => {
  expect(rangeStrokes([[64, 1, 2, 90]])).toContainEqual([64, 90]);
});

test('smoothing does not reach across a gap', () => {
  expect(smooth([flat(1, 1), flat(2, 3), flat(9, 8)], 4)).toEqual([flat(1, 1), flat(2, 2), flat(9, 8)]);
});

test('a smoothed line has the average of what was measured', () => {
  const buffer = new SeriesBuffer();
  const buckets = [10, 10, 30, 30].map((value, index) => flat(index + 1, value));
  buffer.apply({ bucketSeconds: 1, sinceSeconds: 0, series: [{ metric: 'farm.tasksPerSecond', focus: '/', buckets }] });
  expect(CHART_SPECS.flatMap((spec) => tracesOf(spec, buffer)).map(averageOf)).toEqual([20, 20]);
});

test('a layer lies on those before it', () => {
  expect(stack([[flat(1, 1), flat(2, 1)], [flat(2, 3)]])[1]).toEqual([flat(2, 4)]);
});

test('causes are folded into their state, and a wide bucket is dated by its last sample', () => {
  const buffer = new SeriesBuffer();
  const series = ['blocked.lock', 'blocked.pipeRead'].map((metric) => ({ metric, focus: '/', buckets: [flat(8, 1)] }));
  buffer.apply({ bucketSeconds: 4, sinceSeconds: 0, series });
  expect(CHART_SPECS.flatMap((spec) => tracesOf(spec, buffer))).toMatchObject([
    {
      label: 'Synchronisation',
      buckets: [flat(11, 2)],
      parts: [{ metric: 'blocked.pipeRead' }, { metric: 'blocked.lock' }],
    },
  ]);
});
