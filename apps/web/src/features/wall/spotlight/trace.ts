// The arithmetic of the spotlight's chart.
import type { Bucket } from '@scansion/protocol';
import { meanOf } from '../../../live/seriesBuffer.ts';

export type Point = [atSeconds: number, value: number];

const STEP_SECONDS = 60;

/** A watch begins on a whole minute, so that it is not asked for again every second. */
export const stepBefore = (seconds: number) => Math.max(0, Math.floor(seconds / STEP_SECONDS) * STEP_SECONDS);

export function meanOfLast(buckets: Bucket[], count: number): number | undefined {
  const last = buckets.slice(-count);
  return last.length > 0 ? meanOf(last) : undefined;
}

/** Unbroken runs of points, each the mean of the last `smoothing` buckets. A gap stays a gap. */
export function runsOf(buckets: Bucket[], bucketSeconds: number, smoothing: number): Point[][] {
  const runs: Bucket[][] = [];
  for (const bucket of buckets) {
    const run = runs.at(-1);
    // Samples come about a second apart, so one bucket may fall between two.
    if (run && bucket[0] - (run.at(-1)?.[0] ?? 0) <= 2 * bucketSeconds) run.push(bucket);
    else runs.push([bucket]);
  }
  return runs.map((run) =>
    run.map(([at], index) => [
      at,
      meanOfLast(run.slice(Math.max(0, index + 1 - smoothing), index + 1), smoothing) ?? 0,
    ]),
  );
}

/** A little above the value, in coarse steps, so that the scale seldom moves. */
export function ceilingOf(value: number): number {
  return value > 0 ? 2 ** (Math.ceil(Math.log2(value * 1.08) * 3) / 3) : 1;
}
