// The last few samples of every focus, which is all that the search reads.
import { hostFocus, type Metric, type MetricValues, pidOf, programOf, type Samples } from '@scansion/protocol';
import { sum } from '../sum.ts';

export class SampleWindow {
  readonly root: string;
  readonly ofRoot: MetricValues[];
  readonly #samples: readonly Samples[];
  /** Those of the last two samples: a job's last sample lacks the processes that have just ended. */
  readonly #foci: string[];
  #children: Map<string | undefined, string[]> | undefined;

  constructor(host: string, samples: readonly Samples[]) {
    this.root = hostFocus(host);
    this.#samples = samples;
    this.ofRoot = this.of(this.root);
    const [last = {}, before = {}] = [samples.at(-1), samples.at(-2)];
    this.#foci = Object.keys(before);
    for (const focus in last) if (!before[focus]) this.#foci.push(focus);
  }

  /** The samples that have this focus. */
  of(focus: string): MetricValues[] {
    return this.#samples.map((samples) => samples[focus]).filter((values) => values !== undefined);
  }

  /** The samples that lie mostly within the last so many seconds, each with its length. */
  latest(withinSeconds: number): { samples: Samples; seconds: number }[] {
    const latest = [];
    let agoSeconds = 0;
    for (const samples of this.#samples.toReversed()) {
      const seconds = samples[this.root]?.['sample.seconds'] ?? 0;
      if (latest.length > 0 && agoSeconds + seconds / 2 > withinSeconds) break;
      latest.push({ samples, seconds });
      agoSeconds += seconds;
    }
    return latest;
  }

  /** Each part's share of the whole's `term`, in the samples that have any part. They add up to 1 at most. */
  shares(parts: readonly string[], whole: string, term: (values: MetricValues) => number): number[] {
    const measured = this.#samples.filter((samples) => parts.some((part) => samples[part]));
    const total = (focus: string) => sum(measured, (samples) => (samples[focus] ? term(samples[focus]) : 0));
    const totals = parts.map(total);
    const all = Math.max(
      total(whole),
      sum(totals, (one) => one),
    );
    return totals.map((one) => one / all || 0);
  }

  /** A metric's mean over the samples that have the focus. If it is missing from only some of them, it is zero there. */
  meanOf(focus: string, metric: Metric): number | undefined {
    let [total, count]: [number | undefined, number] = [undefined, 0];
    for (const samples of this.#samples) {
      const values = samples[focus];
      if (!values) continue;
      count++;
      const value = values[metric];
      if (value !== undefined) total = (total ?? 0) + value;
    }
    return total && total / count;
  }

  /** By default, of every metric that the focus has. */
  mean(focus: string, metrics: readonly Metric[] = this.#metricsOf(focus)): MetricValues {
    const means: MetricValues = {};
    for (const metric of metrics) {
      const mean = this.meanOf(focus, metric);
      if (mean !== undefined) means[metric] = mean;
    }
    return means;
  }

  /** One step down the Machine hierarchy. */
  childrenOf(focus: string): string[] {
    if (!this.#children) {
      this.#children = new Map();
      for (const each of this.#foci) {
        const parent = this.#parentOf(each);
        if (!this.#children.get(parent)?.push(each)) this.#children.set(parent, [each]);
      }
    }
    return this.#children.get(focus) ?? [];
  }

  /** Of the foci below the root, the one with the most of the first of these metrics that any has. */
  greatest(metrics: readonly Metric[]): { focus: string; share: number } | undefined {
    const parts = this.#foci.filter((focus) => focus !== this.root);
    const found = metrics.flatMap((metric) =>
      parts.map((focus) => ({ focus, share: this.meanOf(focus, metric) ?? 0 })).sort((a, b) => b.share - a.share),
    );
    return found.find(({ share }) => share > 0);
  }

  under(prefix: string): string[] {
    return this.#foci.filter((focus) => focus.startsWith(prefix));
  }

  #metricsOf(focus: string): Metric[] {
    const metrics = new Set<string>();
    for (const values of this.of(focus)) for (const metric in values) metrics.add(metric);
    return [...metrics] as Metric[];
  }

  #parentOf(focus: string): string | undefined {
    if (!focus.startsWith(`${this.root}/`)) return undefined;
    const above = focus.slice(0, focus.lastIndexOf('/'));
    return above === this.root && pidOf(focus) !== undefined ? programOf(focus) : above;
  }
}
