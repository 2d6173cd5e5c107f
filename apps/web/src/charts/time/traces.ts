// From buckets to what is drawn. A missing bucket becomes a break in the line, never a zero.
import type { Bucket, Metric } from '@scansion/protocol';
import { meanOf, type SeriesBuffer } from '../../live/seriesBuffer.ts';
import { isBuiltIn } from '../../ui/metricInfo.ts';
import type { ChartSpec, TraceSpec } from './spec.ts';

export interface Trace extends TraceSpec {
  buckets: Bucket[];
  /** Of the samples, and not of a smoothed line, which lags and so gives the end of a run too little weight. */
  mean?: number;
  /** The metrics that were seen, where the trace is a sum of several. */
  parts: { metric: Metric; buckets: Bucket[] }[];
}

export type Point = [atSeconds: number, value: number | null];

/** Each bucket as the mean of the last so many seconds. It looks only back, so nothing rises before its cause. */
export function smooth(buckets: Bucket[], seconds?: number): Bucket[] {
  if (!seconds) return buckets;
  return buckets.map(([at], index) => {
    const recent = buckets.slice(Math.max(0, index + 1 - seconds), index + 1).filter(([then]) => then > at - seconds);
    const mean = meanOf(recent);
    return [at, mean, mean, mean];
  });
}

function subtract(buckets: Bucket[], parts: Bucket[]): Bucket[] {
  if (parts.length === 0) return buckets;
  const means = new Map(parts.map(([at, , mean]) => [at, mean]));
  return buckets.map(([at, min, mean, max]) => {
    const less = (value: number) => Math.max(0, value - (means.get(at) ?? 0));
    return [at, less(min), less(mean), less(max)];
  });
}

export function tracesOf(spec: ChartSpec, buffer: SeriesBuffer): Trace[] {
  // A bucket is named for its first sample, and a sample covers the second before it. Here it is dated by its end.
  const dated = (buckets: Bucket[]) =>
    buckets.map(([at, ...values]): Bucket => [at + buffer.bucketSeconds - 1, ...values]);
  const seen = ({ buckets }: { buckets: Bucket[] }) => buckets.length > 0;
  const partsOf = (metrics: string[]) =>
    metrics.length > 1
      ? metrics
          .filter(isBuiltIn)
          .map((metric) => ({ metric, buckets: dated(buffer.sum([metric])) }))
          .filter(seen)
      : [];
  return spec.traces
    .map((trace) => {
      const measured = subtract(buffer.sum(trace.metrics), buffer.sum(trace.less ? [trace.less] : []));
      const buckets = smooth(dated(measured), trace.smoothingSeconds);
      return { ...trace, buckets, mean: buffer.mean(trace.metrics, measured), parts: partsOf(trace.metrics) };
    })
    .filter(seen);
}

/** The one figure that the page and the report both give for a trace. */
export const averageOf = ({ mean, buckets }: Trace) => mean ?? meanOf(buckets);

/** Each layer's top edge: its own mean on those of the layers before it. */
export function stack(layers: Bucket[][]): Bucket[][] {
  const heights = new Map<number, number>();
  return layers.map((buckets) =>
    buckets.map(([at, , mean]) => {
      const top = (heights.get(at) ?? 0) + mean;
      heights.set(at, top);
      return [at, top, top, top];
    }),
  );
}

function unbrokenRuns(buckets: Bucket[], bucketSeconds: number): Bucket[][] {
  const runs: Bucket[][] = [];
  let previous = Number.NEGATIVE_INFINITY;
  for (const bucket of buckets) {
    if (bucket[0] - previous > bucketSeconds * 1.5) runs.push([]);
    runs.at(-1)?.push(bucket);
    previous = bucket[0];
  }
  return runs;
}

/** The means. Each run starts where its first bucket does, so that even one bucket alone has a width. */
export function meanLine(buckets: Bucket[], bucketSeconds: number): Point[] {
  return unbrokenRuns(buckets, bucketSeconds).flatMap((run) => {
    const points = run.map(([at, , mean]): Point => [at, mean]);
    const [at = 0, mean = null] = points[0] ?? [];
    return [[at - bucketSeconds, null], [at - bucketSeconds, mean], ...points];
  });
}

/** An upright stroke from each bucket's least to its greatest value, so that a peak survives any zoom. */
export function rangeStrokes(buckets: Bucket[]): Point[] {
  return buckets
    .filter(([, min, , max]) => max > min)
    .flatMap(([at, min, , max]): Point[] => [
      [at, min],
      [at, max],
      [at, null],
    ]);
}

/** The bucket whose point is nearest to a moment, unless that lies in a gap. */
export function bucketAt(buckets: Bucket[], seconds: number, bucketSeconds: number): Bucket | undefined {
  const bucket = buckets.find(([at]) => at > seconds - bucketSeconds / 2);
  return bucket && bucket[0] - seconds < bucketSeconds ? bucket : undefined;
}
