// The slowest stage sets a pipeline's throughput. A stage's true rate is its items for each second of busy time, so
// one that is busy for a share u of its time could take 1/u times the present flow.
import { patternFocus } from '@scansion/protocol';
import { meanOf, type Reading } from '../../reading.ts';
import { sum } from '../../sum.ts';
import { MAX_STEP } from '../farm/model.ts';
import { freeCoresOf, meanTaskSeconds, spareWorkers } from '../farm/readings.ts';

const WORTH_A_CHANGE = 1.15;
/** A need of 2.05 replicas is 2, and noise. */
export const ROUNDING_REPLICAS = 0.1;

export const replicasKnob = (stage: string): string => `replicas.${stage}`;

interface Stage {
  name: string;
  replicas: number;
  busyShare: number;
  /** Without the time that they wait for a core. */
  busyWorkers: number;
  taskSeconds: number | undefined;
}

export interface PipelineLoad {
  stages: Stage[];
  slowest: Stage;
  others: Stage[];
  /** The gain at which the job would fill the free cores. */
  gainInCores: number;
  spareReplicas: number;
  busyWorkers: number;
  /** The most tasks at once over all the stages. Infinity if there is no such limit. */
  budget: number;
}

/** Undefined until every stage has been measured. `mostReplicas` bounds their sum. */
export function pipelineLoadOf(
  window: readonly Reading[],
  names: readonly string[],
  budget: number,
  mostReplicas: number,
): PipelineLoad | undefined {
  // A stage of a shell pipeline that has ended has no workers.
  const living = names.filter((name) => window.at(-1)?.stages[patternFocus(name)]?.['farm.workers'] !== 0);
  if (living.length < Math.min(2, names.length)) return undefined;
  const measured = living.flatMap((name): Stage[] => {
    const own = window.map((reading) => ({ ...reading, values: reading.stages[patternFocus(name)] ?? {} }));
    const [replicas, busy] = [own.at(-1)?.values['farm.workers'], meanOf(own, 'farm.busyWorkers')];
    if (!replicas || busy === undefined) return [];
    return [
      { name, replicas, busyShare: Math.min(1, busy / replicas), busyWorkers: busy, taskSeconds: meanTaskSeconds(own) },
    ];
  });
  const heldWorkers = sum(measured, (stage) => stage.busyWorkers);
  const cores = meanOf(window, 'cpu.cores') ?? 0;
  const busyWorkers =
    Math.min(heldWorkers, Math.max(cores, heldWorkers - (meanOf(window, 'cpu.waitingThreads') ?? 0))) || heldWorkers;
  const stages = measured.map((stage) => ({ ...stage, busyWorkers: (stage.busyWorkers * busyWorkers) / heldWorkers }));
  const [slowest, ...others] = stages.toSorted((a, b) => b.busyShare - a.busyShare);
  if (!slowest?.busyShare || stages.length < living.length) return undefined;
  const replicas = sum(stages, (stage) => stage.replicas);
  return {
    stages,
    busyWorkers,
    budget,
    slowest,
    others,
    gainInCores: cores > 0 ? (freeCoresOf(window, cores) ?? cores) / cores : Infinity,
    spareReplicas: Math.max(0, Math.min(spareWorkers(window, replicas), mostReplicas - replicas)),
  };
}

/** The gain that a stage would allow with this many replicas. */
const headroom = (stage: Stage, replicas: number) => replicas / (stage.replicas * stage.busyShare);

/**
 * Enough replicas of the slowest stage for the flow that the whole pipeline could reach. The other stages count at
 * their own limits, since each will have its turn.
 */
export function bestReplicas(load: PipelineLoad, limitOf: (stage: string) => number): number {
  const { slowest, others, gainInCores, spareReplicas, budget, busyWorkers } = load;
  const most = Math.min(limitOf(slowest.name), slowest.replicas * MAX_STEP, slowest.replicas + spareReplicas);
  const limits = others.map((stage) => headroom(stage, Math.max(stage.replicas, limitOf(stage.name))));
  const gain = Math.min(gainInCores, budget / busyWorkers, headroom(slowest, most), ...limits);
  if (gain * slowest.busyShare < WORTH_A_CHANGE) return slowest.replicas;
  return Math.min(most, Math.ceil(slowest.replicas * slowest.busyShare * gain - ROUNDING_REPLICAS));
}

export function predictBudgetGain({ slowest, gainInCores, busyWorkers }: PipelineLoad, budget: number): number {
  return Math.min(gainInCores, budget / busyWorkers, 1 / slowest.busyShare);
}

/** Null for a knob that is no stage's. */
export function predictReplicasGain(load: PipelineLoad, knob: string, replicas: number): number | null {
  const { stages, slowest, gainInCores, budget, busyWorkers } = load;
  if (!stages.some(({ name }) => replicasKnob(name) === knob)) return null;
  const limits = stages.map((stage) => headroom(stage, replicasKnob(stage.name) === knob ? replicas : stage.replicas));
  return Math.min(gainInCores, budget / busyWorkers, Math.min(...limits) * slowest.busyShare);
}
