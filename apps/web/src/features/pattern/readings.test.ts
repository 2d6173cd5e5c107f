import type { Bucket } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { SeriesBuffer } from '../../live/seriesBuffer.ts';
import { readingsOf, secondsLeft } from './readings.ts';

function readings(metrics: Record<string, number[]>) {
  const buffer = new SeriesBuffer();
  const series = Object.entries(metrics).map(([metric, values]) => ({
    metric,
    focus: '/Pattern/farm',
    buckets: values.map((value, at): Bucket => [at, value, value, value]),
  }));
  buffer.apply({ bucketSeconds: 1, sinceSeconds: 0, series });
  return readingsOf(buffer);
}

test('a mean covers only the last seconds, and an earlier farm’s total is not this one’s', () => {
  const farm = readings({ 'farm.workers': [1, 2, 2], 'farm.tasksPerSecond': [1, 4, 6], 'farm.totalTasks': [50] });
  expect(farm.mean('farm.tasksPerSecond', 2)).toBe(5);
  expect(farm.mean('farm.blockedWorkers', 2)).toBeUndefined();
  expect(farm.latest('farm.totalTasks')).toBeUndefined();
});

test('the time left is rounded up, and unknown while nothing finishes', () => {
  expect([secondsLeft(9, 2), secondsLeft(123, 1), secondsLeft(9, 0)]).toEqual([5, 130, undefined]);
});
