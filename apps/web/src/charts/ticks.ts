import type { Unit } from '@scansion/protocol';

const TIME_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400];

/** Round moments within a span, at most about `count` of them. */
export function timeTicks(fromSeconds: number, toSeconds: number, count: number): number[] {
  const least = (toSeconds - fromSeconds) / count;
  const step = TIME_STEPS.find((seconds) => seconds >= least) ?? Math.ceil(least / 86_400) * 86_400;
  const first = Math.ceil(fromSeconds / step);
  return Array.from({ length: Math.floor(toSeconds / step) - first + 1 }, (_, index) => (first + index) * step);
}

/** An axis from zero to just over the peak, whose ticks are round in the unit they are written in. */
export function valueAxis(peak: number, unit: Unit): { max: number; interval: number } {
  const binary = unit === 'bytes' || unit === 'bytes/s';
  const whole = binary || unit === 'count';
  const top = Math.max(peak, whole || peak === 0 ? 1 : 0.03) * 1.04;
  const least = Math.max(top / 4, whole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(least));
  const interval = binary
    ? 2 ** Math.ceil(Math.log2(least))
    : power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  return { max: top, interval };
}
