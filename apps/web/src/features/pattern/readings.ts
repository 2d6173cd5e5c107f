// One figure for each metric of a farm or a stage: of the last few seconds while the job runs, and then of the whole run.
import type { Bucket, Metric } from '@scansion/protocol';
import type { SeriesBuffer } from '../../live/seriesBuffer.ts';

export interface Readings {
  /** Undefined where nothing was measured, which is not zero. */
  mean(metric: Metric, overSeconds: number): number | undefined;
  latest(metric: Metric): number | undefined;
  /** When the last sample was taken. */
  atSeconds: number;
}

export function readingsOf(buffer: SeriesBuffer | undefined): Readings {
  // Every sample has the number of workers, so an older value of another metric is from work that has ended.
  const atSeconds = buffer?.sum(['farm.workers']).at(-1)?.[0] ?? Number.NEGATIVE_INFINITY;
  const within = (metric: Metric, seconds: number): Bucket[] =>
    buffer?.sum([metric]).filter(([at]) => at > atSeconds - seconds) ?? [];
  return {
    atSeconds,
    latest: (metric) => within(metric, 1).at(-1)?.[3],
    mean(metric, overSeconds) {
      const buckets = within(metric, overSeconds);
      return buckets.length > 0 ? buffer?.mean([metric], buckets) : undefined;
    },
  };
}

/** To two digits or so: the estimate is no better than that, and a finer one would flicker. */
export function secondsLeft(tasksLeft: number, tasksPerSecond: number | undefined): number | undefined {
  if (!tasksPerSecond) return undefined;
  const seconds = tasksLeft / tasksPerSecond;
  const stepSeconds = seconds < 60 ? 1 : seconds < 600 ? 10 : 60;
  return Math.ceil(seconds / stepSeconds) * stepSeconds;
}
