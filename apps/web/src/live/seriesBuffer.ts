import type { Bucket, Chart } from '@scansion/protocol';

/** Of at least one bucket. */
export const meanOf = (buckets: Bucket[]) => buckets.reduce((sum, [, , mean]) => sum + mean, 0) / buckets.length;

/** The buckets of one chart watch, kept outside React. The server bounds their number by widening them. */
export class SeriesBuffer {
  bucketSeconds = 1;
  /** By metric, then by focus. */
  #series = new Map<string, Map<string, Bucket[]>>();

  apply({ bucketSeconds, sinceSeconds, series }: Chart): void {
    this.bucketSeconds = bucketSeconds;
    if (sinceSeconds === 0) this.#series.clear();
    for (const byFocus of this.#series.values()) {
      for (const buckets of byFocus.values()) buckets.length = buckets.findLastIndex(([at]) => at < sinceSeconds) + 1;
    }
    for (const { metric, focus, buckets } of series) {
      const byFocus = this.#series.get(metric) ?? new Map<string, Bucket[]>();
      this.#series.set(metric, byFocus.set(focus, [...(byFocus.get(focus) ?? []), ...buckets]));
    }
  }

  /** A copy with only the buckets that were whole by a moment. */
  until(atSeconds: number): SeriesBuffer {
    const isWhole = ([at]: Bucket) => at + this.bucketSeconds - 1 <= atSeconds;
    return this.#map(this.bucketSeconds, (buckets) => buckets.filter(isWhole));
  }

  /** A copy with wider buckets, to lay beside a longer job's. */
  widened(bucketSeconds: number): SeriesBuffer {
    return this.#map(bucketSeconds, (buckets) => {
      const groups = new Map<number, Bucket[]>();
      for (const bucket of buckets) {
        const at = Math.floor(bucket[0] / bucketSeconds) * bucketSeconds;
        if (!groups.get(at)?.push(bucket)) groups.set(at, [bucket]);
      }
      return [...groups].map(([at, group]) => [
        at,
        Math.min(...group.map(([, min]) => min)),
        meanOf(group),
        Math.max(...group.map(([, , , max]) => max)),
      ]);
    });
  }

  #map(bucketSeconds: number, change: (buckets: Bucket[]) => Bucket[]): SeriesBuffer {
    const series = [...this.#series].flatMap(([metric, byFocus]) =>
      [...byFocus].map(([focus, buckets]) => ({ metric, focus, buckets: change(buckets) })),
    );
    const copy = new SeriesBuffer();
    copy.apply({ bucketSeconds, sinceSeconds: 0, series: series.filter(({ buckets }) => buckets.length > 0) });
    return copy;
  }

  get metrics(): string[] {
    return [...this.#series.keys()];
  }

  /** The metrics added up over every focus. A time that none of them has stays missing. */
  sum(metrics: readonly string[]): Bucket[] {
    const parts = metrics.flatMap((metric) => [...(this.#series.get(metric)?.values() ?? [])]);
    if (parts.length <= 1) return parts[0] ?? [];
    const sums = new Map<number, Bucket>();
    for (const [at, min, mean, max] of parts.flat()) {
      const sum = sums.get(at) ?? [at, 0, 0, 0];
      sums.set(at, [at, sum[1] + min, sum[2] + mean, sum[3] + max]);
    }
    return [...sums.values()].sort((a, b) => a[0] - b[0]);
  }
}
