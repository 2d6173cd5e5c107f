import { sum } from './sum.ts';

/** The 97.5th percentile of Student's t, within 1% from two degrees of freedom up, and within 8% at one. */
export function tQuantile(freedom: number): number {
  return 1.96 + 2.372 / freedom + 2.823 / freedom ** 2 + 2.556 / freedom ** 3 + 2.1 / freedom ** 4;
}

/** NaN of no values. */
export function median(values: readonly number[]): number {
  const [sorted, middle] = [values.toSorted((a, b) => a - b), (values.length - 1) / 2];
  return ((sorted[Math.floor(middle)] as number) + (sorted[Math.ceil(middle)] as number)) / 2;
}

/** The standard deviation of the logarithms within groups that each have a mean of their own. Noise in times is a factor. */
export function pooledSpread(groups: readonly (readonly number[])[]): { deviation: number; freedom: number } {
  const squares = sum(groups, (group) => {
    const mean = sum(group, Math.log) / group.length;
    return sum(group, (value) => (Math.log(value) - mean) ** 2);
  });
  const freedom = sum(groups, ({ length }) => Math.max(0, length - 1));
  return { deviation: Math.sqrt(squares / freedom), freedom };
}

/** The value that this share of them lie under. They are sorted in place. */
export function quantile(values: Float64Array, share: number): number {
  return values.sort()[Math.min(values.length - 1, Math.floor(share * values.length))] ?? Number.NaN;
}

/** Numbers between 0 and 1, by the Lehmer generator. The seed is a whole number from 1. */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48_271) % 0x7fff_ffff;
    return state / 0x7fff_ffff;
  };
}

/** A standard normal number, from a source of uniform ones. */
export const normalFrom = (random: () => number): number =>
  Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
