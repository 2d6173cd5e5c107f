// How a sweep's gain grows with one numeric name.
import type { Scaling, SweepSetting } from '@scansion/protocol';
import { sum } from '../sum.ts';

const CURVE_POINTS = 40;
const FIT_ROUNDS = 3000;
/** T(n) = B/n + c + a·n, of which Amdahl's law is the case a = 0. */
const TERMS = [(n: number) => 1 / n, () => 1, (n: number) => n];

/** Least squares of the relative errors, with no term below zero, by coordinate descent. */
export function fitLaw(points: readonly [n: number, seconds: number][]): (n: number) => number {
  const weights = TERMS.map(() => 0);
  const timeAt = (n: number) => TERMS.reduce((total, term, at) => total + (weights[at] ?? 0) * term(n), 0);
  for (let round = 0; round < FIT_ROUNDS; round++) {
    for (const [at, term] of TERMS.entries()) {
      const step =
        sum(points, ([n, seconds]) => (term(n) / seconds) * (1 - timeAt(n) / seconds)) /
        sum(points, ([n, seconds]) => (term(n) / seconds) ** 2);
      weights[at] = Math.max(0, (weights[at] ?? 0) + step);
    }
  }
  return timeAt;
}

/** Along the first name whose values are all numbers above zero. */
export function scalingOf(settings: readonly SweepSetting[], best: SweepSetting): Scaling | null {
  for (const name of Object.keys(best.values)) {
    if (!settings.every(({ values }) => Number(values[name]) > 0)) continue;
    const points = settings
      .filter(({ values }) =>
        Object.keys(values).every((other) => other === name || values[other] === best.values[other]),
      )
      .flatMap(({ values, medianSeconds }): [number, number][] =>
        medianSeconds ? [[Number(values[name]), medianSeconds]] : [],
      )
      .sort(([a], [b]) => a - b);
    const [first, last] = [points[0], points.at(-1)];
    if (!first || !last || first === last) continue;
    const timeAt =
      points.length > 2 && fitLaw(points.filter((_, at) => at % Math.ceil(points.length / CURVE_POINTS) === 0));
    const along = Array.from(
      { length: CURVE_POINTS + 1 },
      (_, at) => first[0] + ((last[0] - first[0]) * at) / CURVE_POINTS,
    );
    return {
      name,
      measured: points.map(([n, seconds]) => [n, first[1] / seconds]),
      fitted: timeAt ? along.map((n) => [n, first[1] / timeAt(n)]) : [],
    };
  }
  return null;
}
