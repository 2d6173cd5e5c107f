// What earlier runs suggest for one quantity of the next: a set of possible values, each with a weight.
import type { Prediction } from '@scansion/protocol';
import { scaleTo } from './input-size.ts';
import type { Run } from './likeness.ts';

/** A run counts half as much as the one that came this many runs after it. */
const HALF_LIFE_RUNS = 10;
/** Needs have changed when `runs` in a row are all `factor` above, or below, each of the `before` before them. */
const CHANGE = { runs: 3, before: 10, factor: 1.25 };
const RANGE = { low: 0.1, high: 0.9 };

export interface Sample {
  run: Run;
  value: number;
  weight: number;
}

export interface Outlook {
  /** Newest first. */
  samples: Sample[];
  /** What to multiply another run's figure by. Undefined where input size is not used. */
  factorFrom: ((inputBytes: number) => number) | undefined;
}

type Measured = Omit<Sample, 'weight'>;

/** `runs` are newest first. Those for which `read` has no value are left out. */
export function outlookOf(runs: readonly Run[], read: (run: Run) => number | null, inputBytes: number | null): Outlook {
  const measured = sinceChange(
    runs.flatMap((run) => {
      const value = read(run);
      return value === null ? [] : [{ run, value }];
    }),
  );
  const sized = measured.filter(({ run, value }) => run.inputBytes && value > 0);
  const points = sized.map(({ run, value }) => ({ inputBytes: run.inputBytes ?? 0, value }));
  const scaling = inputBytes && sized.length > measured.length / 2 ? scaleTo(inputBytes, points) : undefined;
  const samples = (scaling ? sized : measured).map(({ run, value }, age) => ({
    run,
    value: scaling?.values[age] ?? value,
    weight: 0.5 ** (age / HALF_LIFE_RUNS),
  }));
  return { samples, factorFrom: scaling?.factorFrom };
}

function sinceChange(measured: Measured[]): Measured[] {
  const values = measured.map(({ value }) => value);
  const sizes = measured.map(({ run }) => run.inputBytes ?? Number.NaN);
  for (let count = CHANGE.runs; count < measured.length; count++) {
    const shift = shiftAt(values, count);
    // Inputs that moved the same way explain it.
    if (shift !== 0 && shift !== shiftAt(sizes, count)) return measured.slice(0, count);
  }
  return measured;
}

/** 1 if the first `count` are all well above those that follow, -1 if below, and otherwise 0. */
function shiftAt(values: number[], count: number): number {
  const [recent, before] = [values.slice(0, count), values.slice(count, count + CHANGE.before)];
  if (Math.min(...recent) > CHANGE.factor * Math.max(...before)) return 1;
  return Math.min(...before) > CHANGE.factor * Math.max(...recent) ? -1 : 0;
}

/** Of at least one sample. */
export function quantile(samples: readonly Sample[], share: number): number {
  let left = share * samples.reduce((sum, { weight }) => sum + weight, 0);
  const sorted = samples.toSorted((a, b) => a.value - b.value);
  for (const { value, weight } of sorted) {
    left -= weight;
    if (left < 0) return value;
  }
  return sorted.at(-1)?.value ?? Number.NaN;
}

/** The next run may well pass all of a few runs, and seldom all of many. */
export function marginFor(runCount: number): number {
  return 1.02 + 0.3 / runCount;
}

export function summarise(samples: readonly Sample[]): Prediction {
  const margin = marginFor(samples.length);
  return {
    expected: quantile(samples, 0.5),
    low: quantile(samples, RANGE.low) / margin,
    high: quantile(samples, RANGE.high) * margin,
  };
}
