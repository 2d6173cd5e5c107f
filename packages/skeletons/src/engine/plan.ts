import { availableParallelism } from 'node:os';
import { findCgroups, readQuotaCores } from '@scansion/procfs';
import { checkWhole } from '../checks.ts';
import type { Task } from '../task.ts';
import { realm } from '../threads/realm.js';

const THREADS_PER_CORE = 8;
const FIRST_CALLS = 8;
const MOST_CALLS = 256;
export const FACTORING = 0;

/** A stage's options, checked and with their defaults. A farm is one stage with no name. */
export interface StagePlan {
  stage: string | undefined;
  task: Task<never, unknown>;
  workers: number;
  maxWorkers: number;
  chunk: number;
  /** For a stage with chunks of one: how many of the reported items the item at this place in the input stands for. */
  weigh?(index: number): number;
}

let cores: number | undefined;

export function usableCores(): number {
  cores ??= Math.min(availableParallelism(), Math.ceil(readQuotaCores(findCgroups(process.pid, 'cpu'))));
  return cores;
}

export function planStage(
  task: Task<never, unknown>,
  options: { workers?: number; maxWorkers?: number; chunk?: number | 'factoring' },
  stage?: string,
): StagePlan {
  const onThreads = typeof task !== 'function';
  if (onThreads && typeof task?.moduleUrl !== 'string') {
    throw new TypeError('The task must be a function, or threaded(moduleUrl, exportName).');
  }
  // A program that names itself as the task would otherwise start threads without end.
  if (onThreads && realm.inWorker) {
    throw new Error('A threaded task cannot start threaded tasks. Keep the task in a module of its own.');
  }
  const [count, most] = stage ? ['replicas', 'maxReplicas'] : ['workers', 'maxWorkers'];
  const limit = options.maxWorkers === undefined ? undefined : checkWhole(most, options.maxWorkers, 1);
  const usual = Math.min(onThreads ? usableCores() : FIRST_CALLS, limit ?? Infinity);
  const workers = checkWhole(count, options.workers ?? usual, 1, limit);
  const maxWorkers = limit ?? Math.max(workers, onThreads ? THREADS_PER_CORE * usableCores() : MOST_CALLS);
  const { chunk = 'factoring' } = options;
  const size = chunk === 'factoring' ? FACTORING : checkWhole('chunk', chunk, 1);
  return { stage, task, workers, maxWorkers, chunk: onThreads ? size : 1 };
}
