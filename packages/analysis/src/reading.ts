// One sample as the analysis reads it, and the arithmetic of several.
import type { Metric, MetricValues } from '@scansion/protocol';

/** What rules see is averaged over this long. */
const WINDOW_SECONDS = 5;

/** The job's and its farm's metrics over one interval. */
export interface Reading {
  fromSeconds: number;
  toSeconds: number;
  values: MetricValues;
  /** By focus. Empty unless the job is a pipeline. */
  stages: Record<string, MetricValues>;
  /** By focus, for each rank that the MPI probe measures. */
  usefulShares: Record<string, number>;
  /** For the same ranks, the share of the time that each waits for a core. */
  coreWaitShares?: Record<string, number> | undefined;
  /** By name, the regions that the program times. */
  regions: Map<string, MetricValues>;
}

export const secondsOf = (reading: Pick<Reading, 'fromSeconds' | 'toSeconds'>): number =>
  reading.toSeconds - reading.fromSeconds;

/** Tells one farm of a job from the next, and from none. */
export const generationOf = (reading: Reading | undefined): number => reading?.values['farm.generation'] ?? 0;

/** Weighted by time, over the readings that have the metric. */
export function meanOf(readings: readonly Reading[], metric: Metric): number | undefined {
  let [total, seconds] = [0, 0];
  for (const reading of readings) {
    const value = reading.values[metric];
    if (typeof value !== 'number') continue;
    total += value * secondsOf(reading);
    seconds += secondsOf(reading);
  }
  return seconds > 0 ? total / seconds : undefined;
}

export function lastSeconds(readings: readonly Reading[], seconds: number): Reading[] {
  const endSeconds = readings.at(-1)?.toSeconds ?? 0;
  const isEarlier = ({ fromSeconds, toSeconds }: Reading) => (fromSeconds + toSeconds) / 2 <= endSeconds - seconds;
  return readings.slice(readings.findLastIndex(isEarlier) + 1);
}

export const windowOf = (readings: readonly Reading[]): Reading[] => lastSeconds(readings, WINDOW_SECONDS);
