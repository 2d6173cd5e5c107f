// Throughput grows in proportion to the workers until they fill the free cores. Measured counts correct that curve.
import type { FarmLoad } from './readings.ts';

/** Keeps the curve from being zero for tasks that only sleep. */
const LEAST_CORES = 1e-6;
const FULL_SHARE = 0.8;
const BARELY_RISING = 1.3;
const FALLING = 0.95;
/** A slowdown this small is noise, which a curve drawn far past it would magnify. */
const NOISE = 1.1;
/** Between counts this far apart there is room for a peak that the law would miss. */
const WIDE_GAP = 1.8;
const AGREES = 1.1;
const SHARP_WEIGHT = 0.85;

export interface MeasuredPoint {
  workers: number;
  rate: number;
}

export type Curve = (workers: number) => number;

/** How much slower the farm was than its cores explain, on an arbitrary scale. */
interface Miss extends MeasuredPoint {
  slowdown: number;
}

export function fillsCores({ workers, coresPerWorker, freeCores }: FarmLoad): boolean {
  return workers * coresPerWorker >= FULL_SHARE * freeCores;
}

const bestOf = (points: readonly MeasuredPoint[]) =>
  points.findIndex(({ rate }) => points.every((other) => other.rate <= rate));

/**
 * T(n) = a·n + c + B/n makes the slowdown n·T(n) a parabola. It is drawn through the best count and its neighbours,
 * since real farms follow the law only locally. Two counts give one, with c = 0, only if the peak may lie between them.
 */
function fitLaw(misses: readonly Miss[]): { from: number; to: number; slowdown: Curve } | undefined {
  const best = bestOf(misses);
  const [p, q, r] = misses.slice(Math.max(0, Math.min(best - 1, misses.length - 3)));
  if (!p || !q || (!r && q.rate > BARELY_RISING * p.rate)) return undefined;
  const slope = (one: Miss, other: Miss) => (other.slowdown - one.slowdown) / (other.workers - one.workers);
  const a = r ? (slope(q, r) - slope(p, q)) / (r.workers - p.workers) : slope(p, q) / (p.workers + q.workers);
  if (a < 0) return undefined;
  const last = r ?? q;
  return {
    from: p.workers,
    to: last === misses.at(-1) ? Infinity : last.workers,
    slowdown: (workers) => p.slowdown + (workers - p.workers) * (slope(p, q) + a * (workers - q.workers)),
  };
}

function slowdownOf(misses: readonly Miss[]): Curve {
  const law = fitLaw(misses);
  return (workers) => {
    const above = misses.findIndex((miss) => miss.workers >= workers);
    const [low, high] = above < 0 ? misses.slice(-2) : misses.slice(Math.max(0, above - 1));
    if (!low || !high || above === 0) return low?.slowdown ?? 1;
    if (above < 0 && high.slowdown < NOISE * low.slowdown) return high.slowdown;
    const power = Math.log(high.slowdown / low.slowdown) / Math.log(high.workers / low.workers);
    const fitted = law && workers >= law.from && workers <= law.to;
    const guess = fitted ? law.slowdown(workers) : high.slowdown * (workers / high.workers) ** power;
    // Past the last measured count a shortfall is expected to go on, and a windfall is not.
    return Math.max(guess, above < 0 ? high.slowdown : Math.min(low.slowdown, high.slowdown));
  };
}

/** A power law through two points that fall, for carrying on to fewer workers. Undefined unless they do fall. */
function fallThrough(first: MeasuredPoint | undefined, second: MeasuredPoint | undefined): Curve | undefined {
  if (!first || !second || second.rate > FALLING * first.rate) return undefined;
  const power = Math.max(-1, Math.log(second.rate / first.rate) / Math.log(second.workers / first.workers));
  return (workers) => first.rate * (workers / first.workers) ** power;
}

/** Where the law with c = 0 puts the peak, going by two counts past it. */
function peakBelow(first: Miss, second: Miss): number {
  const a = (second.slowdown - first.slowdown) / (second.workers ** 2 - first.workers ** 2);
  return Math.sqrt(Math.max(0, first.slowdown / a - first.workers ** 2));
}

/** In the units of the measured rates, or on an arbitrary scale if there are none. */
export function curveOf(load: FarmLoad, measured: readonly MeasuredPoint[]): Curve {
  const [coresPerWorker, freeCores] = [
    Math.max(LEAST_CORES, load.coresPerWorker),
    Math.max(LEAST_CORES, load.freeCores),
  ];
  const ideal: Curve = (workers) => Math.min(workers * coresPerWorker, freeCores);
  const misses = measured
    .map((point) => ({ slowdown: ideal(point.workers) / point.rate, ...point }))
    .sort((a, b) => a.workers - b.workers);
  const slowdown = slowdownOf(misses);
  const curve: Curve = (workers) => ideal(workers) / slowdown(workers);
  const at = bestOf(misses);
  const [lower, best, higher] = [misses[at - 1], misses[at], misses[at + 1]];
  const fall = fallThrough(best, higher);
  if (!best || !higher || !fall || (lower && best.workers < WIDE_GAP * lower.workers)) return curve;

  // Throughput is already falling at the best count measured, so the peak may lie below it.
  // The law is trusted at first. If a further count puts its peak elsewhere, the real one is sharper and lower.
  const byLaw = peakBelow(best, higher);
  const guess = peakBelow(best, misses.at(-1) ?? higher) > AGREES * byLaw ? Math.min(byLaw, best.workers / 2) : byLaw;
  const fewest = Math.max(guess, best.workers / 4, fillsCores(load) ? freeCores / coresPerWorker : 1);
  const peak = Math.min(best.workers, Math.round(fewest));
  return (workers) => {
    if (workers >= best.workers || (lower && workers <= lower.workers)) return curve(workers);
    if (!lower) return workers >= peak ? fall(workers) : (fall(peak) * ideal(workers)) / ideal(peak);
    // A server with a fixed capacity has a sharp peak, where the rise meets the fall. The law's is round.
    const sharp = Math.min(fall(workers), ideal(workers) / lower.slowdown);
    return sharp ** SHARP_WEIGHT * curve(workers) ** (1 - SHARP_WEIGHT);
  };
}
