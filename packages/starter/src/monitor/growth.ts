// Memory that climbs steadily, as in a leak. A program that fills its memory and then works soon stops climbing.
import { hostFocus, type MetricValues } from '@scansion/protocol';
import type { Interval, Meter, Sweep, ValuesByFocus, WatchedJob } from './meter.ts';
import type { WatchedProcess } from './watched-process.ts';

/** The first moments of a process are its loading. */
const SETTLED_SECONDS = 1.5;
/** The window is half of the process's age, within these bounds, so that a slow or stepwise leak shows later. */
const WINDOW_SECONDS = { least: 8, most: 600 };
const PARTS = 4;
/** The fastest part of the window may climb this many times as fast as the slowest. */
const STEADY_RATIO = 3;
const LEAST_GROWTH = { bytes: 16 * 2 ** 20, share: 0.05 };
const MOST_POINTS = 64;

export type Point = [atSeconds: number, bytes: number];

/** In bytes a second, or undefined unless every part of the window climbs. The points are the oldest first. */
export function steadyGrowthOf(points: readonly Point[], windowSeconds: number): number | undefined {
  const [endSeconds = 0, endBytes = 0] = points.at(-1) ?? [];
  const marks = Array.from({ length: PARTS + 1 }, (_, part) =>
    points.findLast(([at]) => at <= endSeconds - windowSeconds * (1 - part / PARTS) + 0.1),
  );
  const slope = (from?: Point, to?: Point) => (from && to ? (to[1] - from[1]) / (to[0] - from[0]) : Number.NaN);
  const rates = marks.slice(1).map((mark, part) => slope(marks[part], mark));
  const rate = slope(marks[0], marks[PARTS]);
  const isLarge = rate * windowSeconds >= Math.max(LEAST_GROWTH.bytes, LEAST_GROWTH.share * endBytes);
  return isLarge && Math.min(...rates) * STEADY_RATIO >= Math.max(...rates) ? rate : undefined;
}

export class GrowthMeter implements Meter {
  readonly #hostName: string;
  readonly #points = new WeakMap<WatchedProcess, Point[]>();
  #awake: WatchedProcess[] = [];
  #sinceSeconds: number | undefined;

  constructor({ hostName }: WatchedJob) {
    this.#hostName = hostName;
  }

  look({ alive }: Sweep): void {
    this.#awake = alive.filter((each) => each.restedSweeps === 0 && each.ageSeconds > SETTLED_SECONDS);
  }

  take({ atSeconds }: Interval): ValuesByFocus {
    let longestSeconds = 0;
    for (const watched of this.#awake) {
      if ((watched.memoryBytes ?? 0) < LEAST_GROWTH.bytes) continue;
      const windowSeconds = Math.min(WINDOW_SECONDS.most, Math.max(WINDOW_SECONDS.least, watched.ageSeconds / 2));
      const rate = steadyGrowthOf(this.#note(watched, atSeconds, windowSeconds), windowSeconds);
      if (!rate) continue;
      watched.meter({ 'memory.growthBytesPerSecond': rate });
      longestSeconds = Math.max(longestSeconds, windowSeconds);
    }
    this.#sinceSeconds = longestSeconds > 0 ? (this.#sinceSeconds ?? atSeconds - longestSeconds) : undefined;
    if (this.#sinceSeconds === undefined) return [];
    return [
      [hostFocus(this.#hostName), { 'memory.growthSeconds': atSeconds - this.#sinceSeconds } satisfies MetricValues],
    ];
  }

  /** Older points are thinned out, so that a long run keeps few. */
  #note(watched: WatchedProcess, atSeconds: number, windowSeconds: number): Point[] {
    const points = (this.#points.get(watched) ?? []).filter(([at]) => at > atSeconds - 1.5 * windowSeconds);
    const [before, last] = points.slice(-2);
    if (before && last && last[0] - before[0] < windowSeconds / MOST_POINTS) points.pop();
    points.push([atSeconds, watched.memoryBytes ?? 0]);
    this.#points.set(watched, points);
    return points;
  }
}
