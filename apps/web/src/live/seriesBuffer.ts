import type { Bucket, Chart } from '@scansion/protocol';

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
