// A master that hands tasks to workers: how many workers, and how many items in a message.

import { type KnobValue, type Model, once } from '@scansion/protocol';
import { CHUNK_KNOB, WORKERS_KNOB } from '../../knob-names.ts';
import { meanOf } from '../../reading.ts';
import { countKnobOf, limitOf } from '../../starter-state.ts';
import { estimate } from '../../tuner/estimate.ts';
import { measuresOf } from '../../tuner/experience.ts';
import { boolean, mean, number, type PatternModel, type Situation } from '../pattern.ts';
import { bestChunk, chunkLoadOf, predictChunkGain } from './chunks.ts';
import { believe, bestWorkers, chartOf, type Gains, isInformative, type Measures, priorGainsOf } from './model.ts';
import { countsTasks, type FarmLoad, isDraining, loadOf, meanTaskSeconds, taskSpreadOf } from './readings.ts';

/** As in the rule `too-few-workers`. */
const WORTH_GROWING = { busyShare: 0.85, gain: 1.15 };

const workersOf = ({ window }: Situation) => window.at(-1)?.values['farm.workers'];

/** Through the measured counts, or else the present one. */
function chartFor(
  { state, window }: Situation,
  load: FarmLoad,
  measures: Measures | undefined,
): (() => Model) | undefined {
  const unit = window.every(countsTasks) ? 'tasks/s' : 'bytes/s';
  const rate = meanOf(window, unit === 'tasks/s' ? 'farm.tasksPerSecond' : 'farm.bytesPerSecond');
  if (!measures && !rate) return undefined;
  return () => {
    const { workers } = load;
    const point = { workers, logRate: Math.log(estimate(window, unit)?.value ?? rate ?? 0), error: 0.001 };
    return {
      knob: WORKERS_KNOB,
      ...chartOf(load, measures ?? { unit, own: workers, points: [point] }, limitOf(state, WORKERS_KNOB)),
    };
  };
}

function fit(situation: Situation) {
  const { state, window } = situation;
  const isPipeline = state.pattern?.kind === 'pipeline';
  const load = isPipeline ? undefined : loadOf(window, state.grant);
  const chunks = isPipeline ? undefined : chunkLoadOf(window);
  const [measures, limit] = [measuresOf(state.experience), limitOf(state, WORKERS_KNOB)];
  const belief = once(() => load && believe(load, measures, limit));
  const gains = once(() => load && (isInformative(measures) ? belief() : priorGainsOf(load, limit)));
  const bestFor = (some: FarmLoad) => bestWorkers(gains() as Gains, some, measures, limit);
  return {
    load,
    chunks,
    measures,
    belief,
    memory: load?.memory,
    chart: load && chartFor(situation, load, measures),
    bestWorkers: once(() => load && bestFor(load)),
    bestChunk: () => chunks && bestChunk(chunks, limitOf(state, CHUNK_KNOB)),
    workersHeldByMemory() {
      if (!load || load.workersInMemory > WORTH_GROWING.gain * load.workers) return undefined;
      const best = bestFor({ ...load, workersInMemory: Infinity });
      const isBusy = (meanOf(window, 'farm.busyWorkers') ?? 0) > WORTH_GROWING.busyShare * load.workers;
      const wouldGain = best > load.workersInMemory && (gains()?.gain(best) ?? 1) > WORTH_GROWING.gain;
      return isBusy && wouldGain ? load.workersInMemory : undefined;
    },
    predictGain(knob: string, value: KnobValue | undefined) {
      if (typeof value !== 'number') return undefined;
      if (knob === WORKERS_KNOB) return value > 0 ? gains()?.gain(value) : undefined;
      return knob === CHUNK_KNOB ? chunks && predictChunkGain(chunks, value) : undefined;
    },
    predictInterval(knob: string, value: KnobValue): [number, number] | undefined {
      const band = knob === WORKERS_KNOB && Number(value) > 0 ? belief()?.gainBand(Number(value)) : undefined;
      return band && [band[0], band[2]];
    },
  };
}

export const farm: PatternModel<ReturnType<typeof fit>> = {
  fit,
  variables: {
    'farm.workers': number('count', 'Tasks that the farm may run at once.', workersOf),
    'farm.busyShare': number('share', 'Share of the time that a worker holds a task.', (situation) => {
      const [workers, busy] = [workersOf(situation), meanOf(situation.window, 'farm.busyWorkers')];
      return workers && busy !== undefined ? Math.min(1, busy / workers) : undefined;
    }),
    'farm.coresPerWorker': number(
      'cores',
      'Cores that one busy worker would use if it never waited for one.',
      (_, { load }) => load?.coresPerWorker,
    ),
    'farm.tasksPerSecond': number('tasks/s', 'Tasks finished each second.', mean('farm.tasksPerSecond')),
    'farm.taskSeconds': number('seconds', 'Mean time of the tasks that finished.', ({ window }) =>
      meanTaskSeconds(window),
    ),
    'farm.taskSpread': number('gain', 'Standard deviation of those times, over their mean.', ({ window }) =>
      taskSpreadOf(window),
    ),
    'farm.draining': boolean('Whether a worker is free and no task is starting.', (situation) => {
      const latest = situation.window.at(-1);
      return latest && workersOf(situation) ? isDraining(latest) : undefined;
    }),
    'farm.chunk': number(
      'count',
      'The value of the chunk knob, where 0 is factoring.',
      ({ state }) => countKnobOf(state, CHUNK_KNOB)?.value,
    ),
    'farm.itemsPerMessage': number('count', 'Items in each message to a worker.', mean('farm.itemsPerMessage')),
    'farm.messageShare': number(
      'share',
      "Share of a worker's busy time that goes to messages.",
      (_, { chunks }) => chunks?.messageShare,
    ),
    'farm.masterShare': number(
      'share',
      'Share of the time that the master hands out and collects work.',
      mean('farm.masterShare'),
    ),
    'model.bestWorkers': number('count', 'Fewest workers that come close to the best predicted throughput.', (_, own) =>
      own.bestWorkers(),
    ),
    'model.gainAtBest': number('gain', 'Predicted throughput with that many workers, over the present one.', (_, own) =>
      own.predictGain(WORKERS_KNOB, own.bestWorkers()),
    ),
    'model.measuredCounts': number(
      'count',
      'Worker counts that trials have measured on this workload.',
      (_, { load, measures }) => load && (measures && measures.points.length > 1 ? measures.points.length : 0),
    ),
    'model.bestChunk': number('count', 'Chunk at which messages cost little.', (_, own) => own.bestChunk()),
    'model.gainAtBestChunk': number('gain', 'Predicted throughput with that chunk, over the present one.', (_, own) =>
      own.predictGain(CHUNK_KNOB, own.bestChunk()),
    ),
  },
};
