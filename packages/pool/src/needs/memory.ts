// The memory that a job will need, and how much to set aside for it.
import type { Needs } from '@scansion/protocol';
import type { Run, Similar } from './likeness.ts';
import { marginFor, outlookOf, quantile, type Sample, summarise } from './outlook.ts';

/** A try that runs out of memory is followed by one with this many times as much. */
const RETRY_FACTOR = 2;
/** Beyond the memory that it held, a failed try costs its owner this many runs' worth. */
const FAILURE_PENALTY = 3;

/** The memory that a run with this peak holds over all its tries, with the penalty if the first fails. */
function costOf(firstBytes: number, peakBytes: number): number {
  let [bytes, total] = [firstBytes, firstBytes];
  while (bytes < peakBytes) {
    bytes *= RETRY_FACTOR;
    total += bytes;
  }
  return peakBytes > firstBytes ? total + FAILURE_PENALTY * firstBytes : total;
}

/** Of the past peaks with their margin, the one that would have cost least (after Tovar et al.). */
function leastWaste(samples: readonly Sample[]): number {
  const margin = marginFor(samples.length);
  let best = { bytes: 0, cost: Infinity };
  for (const candidate of samples) {
    const bytes = candidate.value * margin;
    const cost = samples.reduce((sum, { value, weight }) => sum + weight * costOf(bytes, value), 0);
    if (cost < best.cost) best = { bytes, cost };
  }
  return best.bytes;
}

export function predictMemory(
  { runs, closerBounds }: Similar,
  inputBytes: number | null,
): { memoryBytes: Needs['memoryBytes']; usesInputSize: boolean } {
  const { samples, factorFrom } = outlookOf(runs, (run) => (run.isLowerBound ? null : run.peakMemoryBytes), inputBytes);
  const usesInputSize = factorFrom !== undefined;
  const peakOf = (run: Run) =>
    (run.peakMemoryBytes ?? 0) * (factorFrom && run.inputBytes ? factorFrom(run.inputBytes) : 1);

  // A run that was cut short can only raise the figures. It sets a floor until a whole run comes after it.
  const newestWhole = samples[0] ? runs.indexOf(samples[0].run) : runs.length;
  const floors = [...closerBounds, ...runs.slice(0, newestWhole)];
  const floorBytes = Math.max(0, ...floors.map(peakOf));
  const wantedBytes = Math.max(
    0,
    ...floors.map((run) => peakOf(run) * (run.diedOfMemory ? RETRY_FACTOR : marginFor(runs.length))),
  );
  if (samples.length === 0) {
    const memoryBytes = { expected: floorBytes, low: floorBytes, high: wantedBytes, reserve: wantedBytes };
    return { memoryBytes: floorBytes > 0 ? memoryBytes : null, usesInputSize };
  }
  // After that it is one more peak, if it is a high one.
  const usual = quantile(samples, 0.5);
  const bounds = samples.flatMap(({ run, weight }, at) => {
    const between = runs.slice(runs.indexOf(samples[at - 1]?.run ?? run), runs.indexOf(run));
    return between
      .filter((each) => each.isLowerBound && peakOf(each) > usual)
      .map((each) => ({ run: each, value: peakOf(each), weight }));
  });
  const all = [...samples, ...bounds];
  const { expected, low, high } = summarise(all);
  const reserve = leastWaste(all);
  // Dying under a limit that was set too low is no news.
  const raised = floorBytes > usual ? wantedBytes : 0;
  return {
    memoryBytes: {
      expected: Math.max(expected, floorBytes),
      low: Math.max(low, floorBytes > usual ? floorBytes : 0),
      high: Math.max(high, raised),
      reserve: Math.max(reserve, raised),
    },
    usesInputSize,
  };
}
