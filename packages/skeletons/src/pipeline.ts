import { checkInput, checkWhole } from './checks.ts';
import { planStage, type StagePlan } from './engine/plan.ts';
import { run } from './engine/run.ts';
import type { FarmOptions } from './farm.ts';
import { type Results, resultsOf } from './results.ts';
import type { Task } from './task.ts';

const MOST_STAGES = 32;

export interface PipelineOptions extends Pick<FarmOptions, 'name' | 'ordered' | 'total' | 'signal'> {
  /** A budget: the most tasks at once over all the stages, which then share their threads. By default there is none. */
  workers?: number;
}

export interface StageOptions extends Pick<FarmOptions, 'chunk'> {
  /** Tasks at once, to begin with. By default 1. */
  replicas?: number;
  /** The most that tuning may ask for, with the defaults of a farm's `maxWorkers`. Give 1 if the stage keeps state. */
  maxReplicas?: number;
}

export interface Pipeline<Out> extends Results<Out> {
  /** A longer pipeline, whose last stage takes the results of this one. */
  stage<Next>(name: string, task: Task<Out, Next>, options?: StageOptions): Pipeline<Next>;
}

function checkStageName(name: string, earlier: StagePlan[]): void {
  if (typeof name !== 'string' || !/^[\w-]{1,60}$/.test(name)) {
    throw new TypeError(`"${name}" is not a stage's name. Use up to 60 letters, digits, "_" and "-".`);
  }
  if (earlier.some(({ stage }) => stage === name)) throw new TypeError(`Two stages are named "${name}". Rename one.`);
  if (earlier.length === MOST_STAGES) throw new RangeError(`A pipeline has at most ${MOST_STAGES} stages.`);
}

/** Passes each item through stages that all work at once. Add them with `.stage()`. */
export function pipeline<In>(
  items: Iterable<In> | AsyncIterable<In>,
  options: PipelineOptions = {},
): Pick<Pipeline<In>, 'stage'> {
  checkInput(items, options.total);
  const limit = options.workers === undefined ? undefined : checkWhole('workers', options.workers, 1);
  const after = <Out>(earlier: StagePlan[]): Pick<Pipeline<Out>, 'stage'> => ({
    stage<Next>(name: string, task: Task<Out, Next>, { replicas = 1, maxReplicas, chunk }: StageOptions = {}) {
      checkStageName(name, earlier);
      const stages = [...earlier, planStage(task, { workers: replicas, maxWorkers: maxReplicas, chunk }, name)];
      const start = () => run(items, { ...options, kind: 'pipeline', stages, limit });
      return { ...resultsOf<Next>(start, options.signal), ...after<Next>(stages) };
    },
  });
  return after<In>([]);
}
