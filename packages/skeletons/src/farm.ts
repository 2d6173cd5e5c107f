import { checkInput } from './checks.ts';
import { planStage } from './engine/plan.ts';
import { run } from './engine/run.ts';
import { type Results, resultsOf } from './results.ts';
import type { Task } from './task.ts';

export interface FarmOptions {
  /** What Scansion calls it. By default, the task's name. */
  name?: string;
  /** Tasks at once, to begin with. By default the usable cores for threads, and 8 for calls. */
  workers?: number;
  /** The most that tuning may ask for. By default 8 for each usable core for threads, and 256 for calls. */
  maxWorkers?: number;
  /** Items in each message to a thread. By default they are sized by factoring. */
  chunk?: number | 'factoring';
  /** False gives each result as soon as it is ready. By default they keep the order of the items. */
  ordered?: boolean;
  /** How many items there are, for progress. Arrays, sets and maps tell it themselves. */
  total?: number;
  signal?: AbortSignal;
}

/** Does one task for each item, several at once. */
export function farm<In, Out>(
  items: Iterable<In> | AsyncIterable<In>,
  task: Task<In, Out>,
  options: FarmOptions = {},
): Results<Out> {
  checkInput(items, options.total);
  const stages = [planStage(task, options)];
  return resultsOf(() => run(items, { ...options, kind: 'farm', stages }), options.signal);
}
