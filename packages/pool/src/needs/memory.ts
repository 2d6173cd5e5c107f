// The memory that a job will need, and how much to set aside for it.
import type { Needs } from '@scansion/protocol';
import type { Run, Similar } from './likeness.ts';
import { marginFor, outlookOf, quantile, type Sample, summarise } from './outlook.ts';

/** A try that runs out of memory is followed by one with this many times as much. */
const RETRY_FACTOR = 2;
/** Beyond the memory that it held, a failed try costs its owner as much as this many runs. */
const FAILURE_PENALTY = 3;
/** A job is growing if more than this share of its runs set a record, among at least this many. */
const GROWTH = { share: 0.2, runs: 5 };

/** The memory that a run with this peak holds over all its tries, with the penalty if the first fails. */
function costOf(firstBytes: number, peakBytes: number): number {
  let [bytes, total] = [firstBytes, firstBytes];
  while (bytes < peakBytes) {
    bytes *= RETRY_FACTOR;
    total += bytes;
  }
  return peakBytes > firstBytes ? total + FAILURE_PENALTY * peakBytes : total;
}

/** The past peak that would have cost least as every run's first try (after Tovar et al.). */
function leastWaste(samples: readonly Sample[]): number {
  let best = { bytes: 0, cost: Infinity };
  for (const { value: bytes } of samples) {
    const cost = samples.reduce((sum, { value, weight }) => sum + weight * costOf(bytes, value), 0);
    if (cost < best.cost) best = { bytes, cost };
  }
  return best.bytes;
}

/** By how much a growing job's runs pass all those before them. It is 1 for any other job. */
function growthOf(samples: readonly Sample[]): number {
  if (samples.length < GROWTH.runs) return 1;
  let record = 0;
  const steps = samples.toReversed().map((sample) => {
    const step = { ...sample, value: sample.value / (record || sample.value) };
    record = Math.max(record, sample.value);
    return step;
  });
  return Math.max(1, quantile(steps, 1 - GROWTH.share));
}

export function predictMemory(
  { runs, closerBounds }: Similar,
  inputBytes: number | null,
): Pick<Needs, 'memoryBytes' | 'usesInputSize'> {
  const wholePeakOf = (run: Run) => (run.isLowerBound ? null : run.peakMemoryBytes || null);
  const { samples, factorFrom } = outlookOf(runs, wholePeakOf, inputBytes);
  const usesInputSize = factorFrom !== undefined;
  const usualBytes = samples.length > 0 ? quantile(samples, 0.5) : 0;
  // A run that was cut short is news only if it had already passed the usual peak.
  const highBounds = (among: Run[], weight: number): Sample[] =>
    among
      .filter((run) => run.isLowerBound)
      .map((run) => {
        const factor = factorFrom && run.inputBytes ? factorFrom(run.inputBytes) : 1;
        return { run, value: (run.peakMemoryBytes ?? 0) * factor, weight };
      })
      .filter(({ value }) => value > usualBytes);

  // It sets a floor until a whole run comes after it, and is then one more peak.
  const places = [...samples.map(({ run }) => runs.indexOf(run)), runs.length];
  const floors = highBounds([...closerBounds, ...runs.slice(0, places[0])], 1);
  const peaks = samples.flatMap((sample, at) => {
    const older = at + 1 < samples.length ? runs.slice(places[at], places[at + 1]) : [];
    return [sample, ...highBounds(older, sample.weight)];
  });
  const floorBytes = Math.max(0, ...floors.map(({ value }) => value));
  const roomBytes = Math.max(
    0,
    ...floors.map(({ run, value }) => value * (run.diedOfMemory ? RETRY_FACTOR : marginFor(1))),
  );
  if (peaks.length === 0) {
    const memoryBytes = { expected: floorBytes, low: floorBytes, high: roomBytes, reserve: roomBytes };
    return { memoryBytes: floorBytes > 0 ? memoryBytes : null, usesInputSize };
  }
  const { expected, low, high } = summarise(peaks);
  // The margin comes after the choice. Before it, a lower peak would be chosen whose margin just covers the rest.
  const reserve = leastWaste(peaks) * marginFor(peaks.length) * growthOf(peaks);
  const memoryBytes = {
    expected: Math.max(expected, floorBytes),
    low: Math.max(low, floorBytes),
    high: Math.max(high, roomBytes),
    reserve: Math.max(reserve, expected, roomBytes),
  };
  return { memoryBytes, usesInputSize };
}
