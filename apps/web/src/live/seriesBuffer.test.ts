import type { Bucket, Chart } from '@scansion/protocol';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SeriesBuffer } from './seriesBuffer.ts';

const flat = (at: number, value: number): Bucket => [at, value, value, value];

function chart(sinceSeconds: number, byMetric: Record<string, Bucket[]>): Chart {
  const series = Object.entries(byMetric).map(([metric, buckets]) => ({ metric, focus: '/Machine/a', buckets }));
  return { bucketSeconds: 1, sinceSeconds, series };
}

test('a snapshot and an update give what a later snapshot would', () => {
  fc.assert(
    fc.property(fc.array(fc.nat()), fc.nat(12), (values, sinceSeconds) => {
      const whole = values.map((value, at) => flat(at, value));
      const stale = whole.map((bucket) => (bucket[0] < sinceSeconds ? bucket : flat(bucket[0], -1)));
      const buffer = new SeriesBuffer();
      buffer.apply(chart(0, { cpu: stale }));
      buffer.apply(chart(sinceSeconds, { cpu: whole.slice(sinceSeconds) }));
      expect(buffer.sum(['cpu'])).toEqual(whole);
    }),
    { seed: 1 },
  );
});

test('an update keeps the past of a series that it leaves out, and a snapshot does not', () => {
  const buffer = new SeriesBuffer();
  buffer.apply(chart(0, { disk: [flat(1, 5), flat(2, 5)] }));
  buffer.apply(chart(2, {}));
  expect(buffer.sum(['disk'])).toEqual([flat(1, 5)]);
  buffer.apply(chart(0, {}));
  expect(buffer.sum(['disk'])).toEqual([]);
});

test('a sum includes a cause from when it was first seen, and leaves gaps empty', () => {
  const buffer = new SeriesBuffer();
  buffer.apply(chart(0, { lock: [flat(5, 2)], pipe: [flat(1, 1), flat(5, 1)] }));
  expect(buffer.sum(['lock', 'pipe'])).toEqual([flat(1, 1), flat(5, 3)]);
});

test('a mean weighs a bucket by its samples, after an update and at any width', () => {
  const buffer = new SeriesBuffer();
  const update = (sinceSeconds: number, buckets: Bucket[], weights: [number, number][]) =>
    buffer.apply({ bucketSeconds: 2, sinceSeconds, series: [{ metric: 'io', focus: '/', buckets, weights }] });
  update(0, [flat(0, 0), flat(2, 0)], [[2, 0.5]]);
  update(2, [flat(2, 0), flat(4, 10)], [[4, 0.5]]);
  const means = [buffer, buffer.widened(4), buffer.widened(8)].map((each) => each.mean(['io'], each.sum(['io'])));
  expect(means).toEqual([2, 2, 2]);
});
