// What readings say about a farm.
import { meanOf, type Reading, secondsOf, sum } from '../history.ts';
import type { FarmLoad } from './model.ts';

/** The scheduler gives a light farm this much even on a host with no idle core. */
const ASSURED_CORES = 0.25;
/** Growth may take this share of the memory that is available. */
const MEMORY_SHARE = 0.8;

export const tasksIn = (reading: Reading): number => (reading.values['farm.tasksPerSecond'] ?? 0) * secondsOf(reading);

export const countsTasks = ({ values }: Reading): boolean => values['farm.tasksPerSecond'] !== undefined;

export function meanTaskSeconds(readings: readonly Reading[]): number | undefined {
  const timed = readings.filter(({ values }) => values['farm.taskSeconds'] !== undefined);
  const tasks = sum(timed, tasksIn);
  return tasks > 0 ? sum(timed, (one) => tasksIn(one) * (one.values['farm.taskSeconds'] ?? 0)) / tasks : undefined;
}

const freeWorkers = ({ values }: Reading) => (values['farm.workers'] ?? 0) - (values['farm.busyWorkers'] ?? 0);

/** A worker is free, and no task starts: the input has run out, at least for now. */
export function isDraining(reading: Reading): boolean {
  return countsTasks(reading) && reading.values['farm.tasksStarted'] === 0 && freeWorkers(reading) >= 0.5;
}

/** Finished tasks are not all being replaced, which may be the start of draining. */
export function isThinning(reading: Reading): boolean {
  return tasksIn(reading) - (reading.values['farm.tasksStarted'] ?? Infinity) > 0.5 && freeWorkers(reading) > 0.1;
}

/** After a shrink, the workers that are to go first finish the tasks they hold. */
export function isOverfull(reading: Reading): boolean {
  return freeWorkers(reading) < -0.1;
}

/** Undefined unless there is a farm with a limit on its workers, and the idle cores are known. */
export function loadOf(window: readonly Reading[]): FarmLoad | undefined {
  const workers = window.at(-1)?.values['farm.workers'];
  const busyWorkers = meanOf(window, 'farm.busyWorkers');
  const ownCores = meanOf(window, 'farm.cpuCores');
  const idleCores = meanOf(window, 'host.idleCores');
  if (!workers || !busyWorkers || ownCores === undefined || idleCores === undefined) return undefined;

  // Four busy workers on two cores get half a core each, yet each wants a whole one.
  const jobCores = Math.max(ownCores, meanOf(window, 'cpu.cores') ?? 0);
  const waitingThreads = jobCores > 0 ? ((meanOf(window, 'cpu.waitingThreads') ?? 0) * ownCores) / jobCores : 0;
  const usableCores = (meanOf(window, 'cpu.usableCores') ?? Infinity) - (jobCores - ownCores);
  const workerBytes =
    Math.max(1, ...window.map(({ values }) => values['memory.bytes'] ?? 0)) / Math.max(1, busyWorkers);
  const spareBytes = MEMORY_SHARE * (meanOf(window, 'host.memoryAvailableBytes') ?? Infinity);
  return {
    workers,
    coresPerWorker: (ownCores + waitingThreads) / busyWorkers,
    freeCores: Math.max(ownCores, Math.min(usableCores, Math.max(ASSURED_CORES, ownCores + idleCores))),
    workersInMemory: workers + Math.floor(spareBytes / workerBytes),
  };
}
