import { setMaxListeners } from 'node:events';
import type { Dial } from '../report/dial.ts';
import { report } from '../report/reporter.ts';
import { Budget } from './budget.ts';
import type { StagePlan } from './plan.ts';
import { type Entry, type Input, readInput, sizeOf } from './source.ts';
import { Stage } from './stage.ts';

interface RunPlan {
  kind: 'farm' | 'pipeline' | 'divide-and-conquer';
  stages: StagePlan[];
  name?: string;
  ordered?: boolean;
  total?: number;
  /** The most tasks at once over all the stages. */
  limit?: number;
  signal?: AbortSignal;
  /** Knobs besides those of the stages. */
  dials?: Dial[];
}

/** Chains the stages and yields the last one's chunks. However the run ends, one abort releases all that it holds. */
export async function* run(items: Input, plan: RunPlan): AsyncGenerator<Entry[]> {
  const { kind, name, signal, ordered = true, total = sizeOf(items), dials = [] } = plan;
  signal?.throwIfAborted();
  const stop = new AbortController();
  // Every task under way may listen.
  setMaxListeners(0, stop.signal);
  const forward = () => stop.abort(signal?.reason);
  signal?.addEventListener('abort', forward);
  try {
    let source = readInput(items, stop.signal);
    const [stages, budget]: [Stage[], Budget] = [[], new Budget(plan.limit)];
    for (const stagePlan of plan.stages) {
      const stage = new Stage(stagePlan, source, { ordered, total, stop, budget });
      stages.push(stage);
      source = stage;
    }
    report({ kind, name, stages, total, dials, budget }, stop.signal);
    for (let entries = await source.pull(1); entries; entries = await source.pull(1)) yield entries;
  } finally {
    signal?.removeEventListener('abort', forward);
    stop.abort();
  }
}
