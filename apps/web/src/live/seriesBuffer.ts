import type { Bucket, Chart } from '@scansion/protocol';

/** Of at least one bucket. */
export const meanOf = (buckets: Bucket[]) => buckets.reduce((sum, [, , mean]) => sum + mean, 0) / buckets.length;

type Series = Required<Chart['series'][number]>;

const weightedMean = (buckets: Bucket[], weightAt: (at: number) => number) =>
  buckets.reduce((sum, [at, , mean]) => sum + mean * weightAt(at), 0) / weightOf(buckets, weightAt);
const weightOf = (buckets: Bucket[], weightAt: (at: number) => number) =>
  buckets.reduce((sum, [at]) => sum + weightAt(at), 0);

/** Of a sum of series, a bucket weighs as much as its fullest part. */
function weigher(parts: Series[]): (at: number) => number {
  const heaviest = new Map<number, number>();
  for (const { buckets, weights } of parts) {
    const own = new Map(weights);
    for (const [at] of buckets) heaviest.set(at, Math.max(heaviest.get(at) ?? 0, own.get(at) ?? 1));
  }
  return (at) => heaviest.get(at) ?? 1;
}

/** The buckets of one chart watch, kept outside React. The server bounds their number by widening them. */
export class SeriesBuffer {
  bucketSeconds = 1;
  /** By metric, then by focus. */
  #series = new Map<string, Map<string, Series>>();

  apply({ bucketSeconds, sinceSeconds, series }: Chart): void {
    this.bucketSeconds = bucketSeconds;
    if (sinceSeconds === 0) this.#series.clear();
    for (const { buckets, weights } of this.#partsOf(this.metrics)) {
      for (const list of [buckets, weights]) list.length = list.findLastIndex(([at]) => at < sinceSeconds) + 1;
    }
    for (const { metric, focus, buckets, weights = [] } of series) {
      const byFocus = this.#series.get(metric) ?? new Map<string, Series>();
      const kept = byFocus.get(focus) ?? { buckets: [], weights: [] };
      const joined = { metric, focus, buckets: [...kept.buckets, ...buckets], weights: [...kept.weights, ...weights] };
      this.#series.set(metric, byFocus.set(focus, joined));
    }
  }

  /** A copy with only the buckets that were whole by a moment. */
  until(atSeconds: number): SeriesBuffer {
    const isWhole = ([at]: Bucket) => at + this.bucketSeconds - 1 <= atSeconds;
    return this.#map(this.bucketSeconds, (series) => ({ ...series, buckets: series.buckets.filter(isWhole) }));
  }

  /** A copy with wider buckets, to lay beside a longer job's. */
  widened(bucketSeconds: number): SeriesBuffer {
    return this.#map(bucketSeconds, (series) => {
      const weightAt = weigher([series]);
      const groups = new Map<number, Bucket[]>();
      for (const bucket of series.buckets) {
        const at = Math.floor(bucket[0] / bucketSeconds) * bucketSeconds;
        if (!groups.get(at)?.push(bucket)) groups.set(at, [bucket]);
      }
      return {
        ...series,
        buckets: [...groups].map(([at, group]) => [
          at,
          Math.min(...group.map(([, min]) => min)),
          weightedMean(group, weightAt),
          Math.max(...group.map(([, , , max]) => max)),
        ]),
        weights: [...groups].map(([at, group]) => [
          at,
          (weightOf(group, weightAt) * this.bucketSeconds) / bucketSeconds,
        ]),
      };
    });
  }

  #map(bucketSeconds: number, change: (series: Series) => Series): SeriesBuffer {
    const series = this.#partsOf(this.metrics).map(change);
    const copy = new SeriesBuffer();
    copy.apply({ bucketSeconds, sinceSeconds: 0, series: series.filter(({ buckets }) => buckets.length > 0) });
    return copy;
  }

  #partsOf(metrics: readonly string[]): Series[] {
    return metrics.flatMap((metric) => [...(this.#series.get(metric)?.values() ?? [])]);
  }

  /** The mean of the samples in some buckets of these metrics, which is the same at any width of bucket. */
  mean(metrics: readonly string[], buckets: Bucket[]): number {
    return weightedMean(buckets, weigher(this.#partsOf(metrics)));
  }

  get metrics(): string[] {
    return [...this.#series.keys()];
  }

  /** The metrics added up over every focus. A time that none of them has stays missing. */
  sum(metrics: readonly string[]): Bucket[] {
    const parts = this.#partsOf(metrics).map(({ buckets }) => buckets);
    if (parts.length <= 1) return parts[0] ?? [];
    const sums = new Map<number, Bucket>();
    for (const [at, min, mean, max] of parts.flat()) {
      const sum = sums.get(at) ?? [at, 0, 0, 0];
      sums.set(at, [at, sum[1] + min, sum[2] + mean, sum[3] + max]);
    }
    return [...sums.values()].sort((a, b) => a[0] - b[0]);
  }
}
