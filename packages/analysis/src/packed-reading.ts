// A server holds two minutes of readings for each job, and only the tuner looks past the last few. The rest are kept
// as bare numbers until it does, in a quarter as many objects for the collector to visit.
import { METRICS, type Metric, type MetricValues } from '@scansion/protocol';
import type { Reading } from './reading.ts';

const NO_VALUES: MetricValues = { ...Object.fromEntries(Object.keys(METRICS).map((metric) => [metric, undefined])) };

/** Values start from this so as to have one shape, which is small and quick to read. */
export const blankValues = (): MetricValues => ({ ...NO_VALUES });

export class PackedReading implements Reading {
  readonly fromSeconds: number;
  readonly toSeconds: number;
  readonly stages: Reading['stages'];
  readonly usefulShares: Reading['usefulShares'];
  readonly coreWaitShares: Reading['coreWaitShares'];
  readonly regions: Reading['regions'];
  readonly #metrics: Metric[];
  #values: number[] | MetricValues;

  /** It shares its list of metrics with the reading `before`, if it can. */
  constructor(reading: Reading, before: Reading | undefined) {
    this.fromSeconds = reading.fromSeconds;
    this.toSeconds = reading.toSeconds;
    this.stages = reading.stages;
    this.usefulShares = reading.usefulShares;
    this.coreWaitShares = reading.coreWaitShares;
    this.regions = reading.regions;
    const { values } = reading;
    const metrics = Object.keys(values) as Metric[];
    const shared = before instanceof PackedReading ? before.#metrics : [];
    const isSame = shared.length === metrics.length && shared.every((metric, at) => metric === metrics[at]);
    this.#metrics = isSame ? shared : metrics;
    this.#values = Object.values(values).map((value) => value ?? Number.NaN);
  }

  get values(): MetricValues {
    if (!Array.isArray(this.#values)) return this.#values;
    const [numbers, values] = [this.#values, blankValues()];
    this.#metrics.forEach((metric, at) => {
      if (!Number.isNaN(numbers[at])) values[metric] = numbers[at];
    });
    this.#values = values;
    return values;
  }
}
