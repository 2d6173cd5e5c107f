// Stages that each item passes in turn: which is the slowest, and how many replicas it needs.
import type { KnobValue } from '@scansion/protocol';
import { WORKERS_KNOB } from '../../knob-names.ts';
import { countKnobOf, limitOf, type StarterState, userMaxOf } from '../../starter-state.ts';
import { sum } from '../../sum.ts';
import { estimate } from '../../tuner/estimate.ts';
import { memoryFitOf } from '../farm/memory.ts';
import { number, type PatternModel, type Situation, string } from '../pattern.ts';
import { chartOfPipeline } from './mapping.ts';
import { bestReplicas, pipelineLoadOf, predictBudgetGain, predictReplicasGain, replicasKnob } from './model.ts';

function mostReplicasOf(state: StarterState, stage: string): number {
  const name = replicasKnob(stage);
  const knob = countKnobOf(state, name);
  if (!knob) return 0;
  const failedAt = state.setbacks.findLast((one) => one.knob === name && one.from === knob.value)?.to;
  // After growth that failed, what is left to try lies half way there.
  const untried = Number(failedAt) > knob.value ? Math.floor(Math.sqrt(knob.value * Number(failedAt))) : Infinity;
  return Math.min(limitOf(state, name), untried);
}

function loadOf({ state, window }: Situation) {
  if (state.pattern?.kind !== 'pipeline') return undefined;
  const budget = countKnobOf(state, WORKERS_KNOB);
  // Stages that share a budget may have more replicas between them than workers.
  const [most, mostReplicas] = budget?.available
    ? [budget.value, Infinity]
    : [Infinity, userMaxOf(state, WORKERS_KNOB) ?? Infinity];
  const load = pipelineLoadOf(window, state.pattern.stages ?? [], most, mostReplicas);
  if (!load) return undefined;
  // One stage may have all the memory, and it is the slowest that grows.
  const memory = memoryFitOf(window, load.slowest.replicas, load.slowest.replicas, state.grant);
  return { ...load, memory, spareReplicas: Math.min(load.spareReplicas, memory.spareWorkers) };
}

function fit(situation: Situation) {
  const load = loadOf(situation);
  const most = (stage: string) => mostReplicasOf(situation.state, stage);
  const flow = load && estimate(situation.window, 'tasks/s')?.value;
  return {
    load,
    best: load && bestReplicas(load, most),
    memory: load?.memory,
    chart: load && flow ? () => ({ knob: WORKERS_KNOB, ...chartOfPipeline(load, most, flow) }) : undefined,
    workersHeldByMemory() {
      if (load?.memory.spareWorkers !== 0) return undefined;
      const best = bestReplicas({ ...load, spareReplicas: Infinity }, most);
      return best > load.slowest.replicas ? sum(load.stages, ({ replicas }) => replicas) : undefined;
    },
    predictGain(knob: string, value: KnobValue | undefined) {
      if (!load || typeof value !== 'number') return undefined;
      if (knob === WORKERS_KNOB) return predictBudgetGain(load, value);
      return predictReplicasGain(load, knob, value) ?? undefined;
    },
  };
}

export const pipeline: PatternModel<ReturnType<typeof fit>> = {
  fit,
  variables: {
    'stage.name': string("The pipeline's busiest stage.", (_, { load }) => load?.slowest.name),
    'stage.replicas': number(
      'count',
      'Items that this stage may work on at once.',
      (_, { load }) => load?.slowest.replicas,
    ),
    'stage.busyShare': number(
      'share',
      'Share of the time that its replicas hold an item.',
      (_, { load }) => load?.slowest.busyShare,
    ),
    'stage.taskSeconds': number(
      'seconds',
      'Mean time that it takes over an item.',
      (_, { load }) => load?.slowest.taskSeconds,
    ),
    'stage.nextBusyShare': number(
      'share',
      'Busy share of the next busiest stage.',
      (_, { load }) => load && (load.others[0]?.busyShare ?? 0),
    ),
    'model.bestReplicas': number(
      'count',
      'Replicas that the busiest stage needs for the flow within reach.',
      (_, { best }) => best,
    ),
    'model.gainAtBestReplicas': number(
      'gain',
      'Predicted throughput with those replicas, over the present one.',
      (_, { load, best, predictGain }) => load && predictGain(replicasKnob(load.slowest.name), best),
    ),
  },
};
