// What readings say about a farm.
import type { MemoryGrant } from '../../grant.ts';
import { meanOf, type Reading, secondsOf } from '../../reading.ts';
import { sum } from '../../sum.ts';
import type { MemoryFit } from '../pattern.ts';
import { memoryFitOf } from './memory.ts';

/** The scheduler gives a light farm this much even on a host with no idle core. */
const ASSURED_CORES = 0.25;
/** Where thousands finish each second, a few more than started mean nothing. */
const THINNING_SHARE = 0.05;

export interface FarmLoad {
  workers: number;
  coresPerWorker: number;
  /** The cores that the farm uses, and the idle ones that it could. */
  freeCores: number;
  workersInMemory: number;
  memory: MemoryFit;
}

export const tasksIn = (reading: Reading): number => (reading.values['farm.tasksPerSecond'] ?? 0) * secondsOf(reading);

export const countsTasks = ({ values }: Reading): boolean => values['farm.tasksPerSecond'] !== undefined;

export function meanTaskSeconds(readings: readonly Reading[]): number | undefined {
  const timed = readings.filter(({ values }) => values['farm.taskSeconds'] !== undefined);
  const tasks = sum(timed, tasksIn);
  return tasks > 0 ? sum(timed, (one) => tasksIn(one) * (one.values['farm.taskSeconds'] ?? 0)) / tasks : undefined;
}

/** The standard deviation of task times, over their mean. */
export function taskSpreadOf(readings: readonly Reading[]): number | undefined {
  const timed = readings.filter(({ values }) => values['farm.taskDeviationSeconds'] !== undefined);
  const mean = meanTaskSeconds(timed);
  if (!mean) return undefined;
  const square = ({ values }: Reading) =>
    (values['farm.taskDeviationSeconds'] ?? 0) ** 2 + ((values['farm.taskSeconds'] ?? mean) - mean) ** 2;
  return Math.sqrt(sum(timed, (one) => tasksIn(one) * square(one)) / sum(timed, tasksIn)) / mean;
}

/** Each stage of a pipeline as a farm of its own, or else the farm. */
function partsOf(reading: Reading): Reading[] {
  const stages = Object.values(reading.stages);
  return stages.length > 0 ? stages.map((values) => ({ ...reading, values })) : [reading];
}

/** How long work stays in the workers' hands: a chunk's time, through every stage. */
export function transitSeconds(reading: Reading): number | undefined {
  if (reading.values['farm.taskSeconds'] === undefined) return undefined;
  return sum(
    partsOf(reading),
    ({ values }) => (values['farm.taskSeconds'] ?? 0) * (values['farm.itemsPerMessage'] ?? 1),
  );
}

const freeWorkers = ({ values }: Reading) => (values['farm.workers'] ?? 0) - (values['farm.busyWorkers'] ?? 0);

const isIdling = (part: Reading) =>
  countsTasks(part) && part.values['farm.tasksStarted'] === 0 && freeWorkers(part) >= 0.5;

/** A worker is free, and no task starts: the input has run out, at least for now. */
export function isDraining(reading: Reading): boolean {
  return partsOf(reading).every(isIdling);
}

/** Finished tasks are not all being replaced, which may be the start of draining. */
export function isThinning(reading: Reading): boolean {
  return partsOf(reading).every((part) => {
    const unreplaced = tasksIn(part) - (part.values['farm.tasksStarted'] ?? Infinity);
    return isIdling(part) || (unreplaced > Math.max(0.5, THINNING_SHARE * tasksIn(part)) && freeWorkers(part) > 0.1);
  });
}

/** After a shrink, the workers that are to go first finish the tasks they hold. */
export function isOverfull(reading: Reading): boolean {
  return partsOf(reading).some((part) => freeWorkers(part) < -0.1);
}

/** The cores open to a part of the job that now uses `ownCores`. Undefined if the idle cores are not known. */
export function freeCoresOf(window: readonly Reading[], ownCores: number): number | undefined {
  const idleCores = meanOf(window, 'host.idleCores');
  if (idleCores === undefined) return undefined;
  const restCores = Math.max(0, (meanOf(window, 'cpu.cores') ?? 0) - ownCores);
  const usableCores = (meanOf(window, 'cpu.usableCores') ?? Infinity) - restCores;
  return Math.max(ownCores, Math.min(usableCores, Math.max(ASSURED_CORES, ownCores + idleCores)));
}

export const spareWorkers = (window: readonly Reading[], workers: number): number =>
  memoryFitOf(window, workers, workers, null).spareWorkers;

/** Undefined unless there is a farm with a limit on its workers, and the idle cores are known. */
export function loadOf(window: readonly Reading[], grant: MemoryGrant | null = null): FarmLoad | undefined {
  const workers = window.at(-1)?.values['farm.workers'];
  const busyWorkers = meanOf(window, 'farm.busyWorkers');
  const ownCores = meanOf(window, 'farm.cpuCores');
  const freeCores = freeCoresOf(window, ownCores ?? 0);
  if (!workers || !busyWorkers || ownCores === undefined || freeCores === undefined) return undefined;

  // Four busy workers on two cores get half a core each, yet each wants a whole one.
  const jobCores = Math.max(ownCores, meanOf(window, 'cpu.cores') ?? 0);
  const waitingThreads = jobCores > 0 ? ((meanOf(window, 'cpu.waitingThreads') ?? 0) * ownCores) / jobCores : 0;
  // A task that mostly sleeps also waits on a busy host, but wants no more for that than its share of the time left.
  const unhinderedWorkers = Math.max(busyWorkers - waitingThreads, Number.MIN_VALUE);
  const coresPerWorker = Math.min((ownCores + waitingThreads) / busyWorkers, ownCores / unhinderedWorkers);
  const memory = memoryFitOf(window, workers, busyWorkers, grant);
  return { workers, coresPerWorker, freeCores, memory, workersInMemory: workers + memory.spareWorkers };
}
