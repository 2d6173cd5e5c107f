// A farm's throughput over some readings, with its uncertainty.
import type { Metric, Throughput } from '@scansion/protocol';
import { countsTasks, isOverfull, meanTaskSeconds, tasksIn, transitSeconds } from '../patterns/farm/readings.ts';
import { generationOf, lastSeconds, meanOf, type Reading, secondsOf } from '../reading.ts';
import { sum } from '../sum.ts';
import { compare, differs, type Estimate } from './gain.ts';

const MIN_READINGS = 3;
const MIN_TASKS = 3;
const GLIMPSE_TASKS = 5;
/** A reading counts as settled while older tasks take up no more than this share of it. */
const CARRIED_SHARE = 0.1;
/** A trickle may be a log written by the clock, which says nothing of the work. */
const LEAST_JOB_BYTES_PER_SECOND = 64 * 1024;
const LEAST_CORES = 0.3;
const BASELINE_SECONDS = 10;
const BASELINE_TASK_TIMES = 10;
/** A step in throughput this large, at one setting, is a new phase of the job. */
const PHASE_STEP = 1.25;

type Spread = Pick<Estimate, 'value' | 'relativeVariance' | 'freedom'>;

/** The squared relative error of a mean, from what each reading adds to that error. */
function varianceOf(readings: readonly Reading[], error: (reading: Reading) => number): number {
  return (sum(readings, (reading) => error(reading) ** 2) * readings.length) / Math.max(1, readings.length - 1);
}

/** Busy workers over mean task time (Little's law), since counts of whole tasks are coarse over a few seconds. */
function fromTasks(readings: readonly Reading[]): Spread | undefined {
  const [seconds, tasks] = [sum(readings, secondsOf), sum(readings, tasksIn)];
  const busy = meanOf(readings, 'farm.busyWorkers');
  const taskSeconds = meanTaskSeconds(readings);
  if (!readings.every(countsTasks) || !busy || !taskSeconds) return undefined;
  // Short tasks finish first, so a mean is too low until the workers have turned over.
  if (Math.round(tasks) < MIN_TASKS || seconds < 2 * taskSeconds) return undefined;

  const timeError = ({ values }: Reading) => (values['farm.taskSeconds'] ?? taskSeconds) / taskSeconds - 1;
  const busyError = ({ values }: Reading) => (values['farm.busyWorkers'] ?? busy) / busy - 1;
  const deviation = ({ values }: Reading) => (values['farm.taskDeviationSeconds'] ?? 0) / taskSeconds;
  const amongReadings = varianceOf(
    readings,
    (one) => (busyError(one) * secondsOf(one)) / seconds - (timeError(one) * tasksIn(one)) / tasks,
  );
  const amongTasks = sum(readings, (one) => tasksIn(one) * (timeError(one) ** 2 + deviation(one) ** 2)) / (tasks - 1);

  // The count can be off by only one chunk a worker. A worker stuck on one long task would fool the law.
  const held = Math.ceil(busy) * Math.max(1, meanOf(readings, 'farm.itemsPerMessage') ?? 1);
  const byLaw = (busy / taskSeconds) * seconds;
  const done = Math.min(Math.max(byLaw, tasks - held), tasks + held);
  const ofCounting = done === byLaw ? 0 : ((done - tasks) / done / 2) ** 2;
  return {
    value: done / seconds,
    relativeVariance: Math.max(amongReadings, amongTasks / tasks) + ofCounting,
    freedom: Math.min(readings.length, Math.round(tasks)) - 1,
  };
}

/** Of the farm, or of the whole job if it has none. Ranks make their progress through MPI. */
function bytesPerSecondOf(reading: Reading): number | undefined {
  const {
    'farm.bytesPerSecond': ofFarm,
    'io.readBytesPerSecond': read,
    'io.writeBytesPerSecond': written,
    'mpi.bytesPerSecond': ofRanks,
  } = reading.values;
  if (ofRanks !== undefined) return ofRanks;
  return generationOf(reading) !== 0 || read === undefined ? ofFarm : read + (written ?? 0);
}

/** A job with no farm may count its own work, in a counter of this name. */
const PROGRESS = 'progress' as Metric;

/** For a throughput that is not worked out from a farm's tasks. */
export function plainRateOf(reading: Reading, unit: Throughput['unit']): number | undefined {
  return unit === 'bytes/s' ? bytesPerSecondOf(reading) : reading.values[unit === 'cores' ? 'cpu.cores' : PROGRESS];
}

export const hasFarm = (reading: Reading | undefined): boolean => generationOf(reading) !== 0;

function fromRate(
  readings: readonly Reading[],
  unit: Throughput['unit'],
  leastReadings = MIN_READINGS,
): Spread | undefined {
  const known = readings.filter((one) => plainRateOf(one, unit) !== undefined);
  const seconds = sum(known, secondsOf);
  const value = sum(known, (one) => (plainRateOf(one, unit) ?? 0) * secondsOf(one)) / seconds;
  const isWork = unit === 'tasks/s' || hasFarm(known[0]) || known[0]?.values['mpi.bytesPerSecond'] !== undefined;
  const least = unit === 'cores' ? LEAST_CORES : isWork ? 0 : LEAST_JOB_BYTES_PER_SECOND;
  if (known.length < leastReadings || value <= least) return undefined;
  const error = (one: Reading) => (((plainRateOf(one, unit) ?? 0) / value - 1) * secondsOf(one)) / seconds;
  return { value, relativeVariance: varianceOf(known, error), freedom: known.length - 1 };
}

/** Undefined until the readings hold enough work. */
export function estimate(readings: readonly Reading[], unit: Throughput['unit']): Estimate | undefined {
  const [first, last] = [readings[0], readings.at(-1)];
  if (!first || !last || readings.length < MIN_READINGS) return undefined;
  const spread = unit === 'tasks/s' && readings.some(hasFarm) ? fromTasks(readings) : fromRate(readings, unit);
  if (!spread) return undefined;
  const { value, relativeVariance, freedom } = spread;
  return { value, relativeVariance, freedom, unit, fromSeconds: first.fromSeconds, toSeconds: last.toSeconds };
}

/** From too few readings to show their own scatter, so it borrows that of the readings before the change. */
export function glimpse(readings: readonly Reading[], before: Estimate): Estimate | undefined {
  const [first, last] = [readings[0], readings.at(-1)];
  const isTimed = before.unit === 'tasks/s' && readings.some(hasFarm);
  const isEnough = sum(readings, isTimed ? tasksIn : ({ values }) => values['farm.tasksStarted'] ?? 0) >= GLIMPSE_TASKS;
  const spread = isEnough && (isTimed ? fromTasks(readings) : fromRate(readings, before.unit, 1));
  if (!first || !last || !spread) return undefined;
  const borrowed = (before.relativeVariance * (before.toSeconds - before.fromSeconds)) / sum(readings, secondsOf);
  const relativeVariance = Math.max(spread.relativeVariance, borrowed);
  return {
    ...before,
    value: spread.value,
    relativeVariance,
    fromSeconds: first.fromSeconds,
    toSeconds: last.toSeconds,
  };
}

/**
 * The readings that hold only work of the setting that was reached at `turnedSeconds`. Surplus workers must drain, and tasks
 * that began before would carry the old setting's times into the new one's mean. With no `taskSeconds`, tasks are not timed.
 */
export function settledOf(steady: readonly Reading[], turnedSeconds: number, taskSeconds?: number): Reading[] {
  const drained = steady.slice(steady.findLastIndex(isOverfull) + 1);
  const sinceSeconds = drained.length < steady.length ? (drained[0]?.fromSeconds ?? 0) : turnedSeconds;
  const first = drained.findIndex((reading) => {
    const carrySeconds =
      taskSeconds !== undefined && countsTasks(reading) ? (transitSeconds(reading) ?? taskSeconds) : 0;
    return reading.fromSeconds + CARRIED_SHARE * secondsOf(reading) >= sinceSeconds + carrySeconds;
  });
  return first < 0 ? [] : drained.slice(first);
}

/** The end of a stretch at one setting: long enough to be precise, short enough to stand for the present. */
export function tailOf(steady: readonly Reading[]): Reading[] {
  const settled = steady.slice(steady.findLastIndex(isOverfull) + 1);
  return lastSeconds(settled, Math.max(BASELINE_SECONDS, BASELINE_TASK_TIMES * (meanTaskSeconds(settled) ?? 0)));
}

/** The throughput just before a change, leaving out any earlier phase of the job. */
export function baseline(steady: readonly Reading[], unit: Throughput['unit']): Estimate | undefined {
  const tail = tailOf(steady);
  const phases = tail.flatMap((_, split) => {
    const [earlier, later] = [estimate(tail.slice(0, split), unit), estimate(tail.slice(split), unit)];
    if (!earlier || !later || !differs(compare([earlier], [later]), PHASE_STEP)) return [];
    return [{ later, misfit: earlier.relativeVariance + later.relativeVariance }];
  });
  return phases.sort((a, b) => a.misfit - b.misfit)[0]?.later ?? estimate(tail, unit);
}
