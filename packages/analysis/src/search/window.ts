// The last few samples of every focus, which is all that the search reads.
import { hostFocus, type Metric, type MetricValues, pidOf, programOf, type Samples } from '@scansion/protocol';
import { sum } from '../history.ts';

export class SampleWindow {
  readonly root: string;
  readonly #samples: readonly Samples[];

  constructor(host: string, samples: readonly Samples[]) {
    this.root = hostFocus(host);
    this.#samples = samples;
  }

  get length(): number {
    return this.#samples.length;
  }

  /** The samples that have this focus. */
  of(focus: string): MetricValues[] {
    return this.#samples.map((samples) => samples[focus]).filter((values) => values !== undefined);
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

  /** Each metric's mean over the samples that have the focus. One that is missing from some of them is zero there. */
  mean(focus: string): MetricValues {
    const all = this.of(focus);
    const means: MetricValues = {};
    for (const values of all) {
      for (const [metric, value] of Object.entries(values) as [Metric, number][]) {
        means[metric] = (means[metric] ?? 0) + value / all.length;
      }
    }
    return means;
  }

  /** One step down the Machine hierarchy. */
  childrenOf(focus: string): string[] {
    return this.#foci.filter((each) => this.#parentOf(each) === focus);
  }

  under(prefix: string): string[] {
    return this.#foci.filter((focus) => focus.startsWith(prefix));
  }

  /** Those of the last two samples: a job's last sample lacks the processes that have just ended. */
  get #foci(): string[] {
    return [...new Set(this.#samples.slice(-2).flatMap((samples) => Object.keys(samples)))];
  }

  #parentOf(focus: string): string | undefined {
    if (!focus.startsWith(`${this.root}/`)) return undefined;
    const above = focus.slice(0, focus.lastIndexOf('/'));
    return above === this.root && pidOf(focus) !== undefined ? programOf(focus) : above;
  }
}
