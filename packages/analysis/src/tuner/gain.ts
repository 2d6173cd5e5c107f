// The ratio of two throughputs, its 95% interval (Welch's, on the logarithm), and what that interval decides.

import type { Throughput, Verdict } from '@scansion/protocol';
import { tQuantile } from '../statistics.ts';
import { sum } from '../sum.ts';

/** Even a quiet machine drifts this much from one stretch to the next, which a few readings cannot show. */
const NOISE_FLOOR = 0.03;
export const LEAST_EFFECT = 1.05;
const NARROW = 1.15;
/** On a noisy host, one interval in twenty excludes 1 by chance, and a trial has several looks. */
const LAST_MARGIN = 1.03;

export interface Estimate extends Throughput {
  /** The square of the standard error over the value. */
  relativeVariance: number;
  /** The degrees of freedom of that variance. */
  freedom: number;
}

export interface Gain {
  value: number;
  interval: [number, number];
}

/** Each side is the sum of its estimates, one for each starter. */
export function compare(before: readonly Estimate[], after: readonly Estimate[]): Gain {
  const totalOf = (side: readonly Estimate[]) => sum(side, ({ value }) => value);
  const terms = [before, after].flatMap((side) => {
    const total = totalOf(side);
    return side.map((one) => ({ variance: one.relativeVariance * (one.value / total) ** 2, freedom: one.freedom }));
  });
  const variance = sum(terms, (term) => term.variance) + NOISE_FLOOR ** 2;
  const freedom = variance ** 2 / sum(terms, (term) => term.variance ** 2 / term.freedom);
  const margin = Math.exp(tQuantile(freedom) * Math.sqrt(variance));
  const value = totalOf(after) / totalOf(before);
  return { value, interval: [value / margin, value * margin] };
}

/** Whether the gain is surely beyond this factor, up or down. */
export function differs({ interval: [low, high] }: Gain, factor: number): boolean {
  return low > factor || high < 1 / factor;
}

export function decide(gain: Gain, isLastLook: boolean): Verdict {
  const isNarrow = gain.interval[0] > 1 / NARROW && gain.interval[1] < NARROW;
  const matters = gain.value >= LEAST_EFFECT || gain.value <= 1 / LEAST_EFFECT;
  // Looking every second gives chance many tries, so an early verdict must clear 1 with room to spare.
  if (matters && differs(gain, isNarrow || isLastLook ? LAST_MARGIN : LEAST_EFFECT))
    return gain.value > 1 ? 'helped' : 'hurt';
  if (isNarrow) return 'no-change';
  return isLastLook ? 'inconclusive' : 'pending';
}
