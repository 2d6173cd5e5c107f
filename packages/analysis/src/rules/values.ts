// The value of each variable over a window of readings. Only those that are asked for are worked out.
import { AFFINITY_KNOB, isCountKnob, type Metric } from '@scansion/protocol';
import { isDraining, meanTaskSeconds, taskSpreadOf } from '../farm/readings.ts';
import { CHUNK_KNOB, CUTOFF_KNOB, JobModel, WORKERS_KNOB } from '../job-model.ts';
import { replicasKnob } from '../pipeline/model.ts';
import { meanOf, type Reading } from '../reading.ts';
import { type HostWindow, rankLoadOf } from '../spmd.ts';
import { countKnobOf, limitOf, type StarterState } from '../starter-state.ts';
import type { Value, VariableName, Variables } from './variables.ts';

/** One starter at one sample. */
export class Moment {
  readonly state: StarterState;
  readonly window: readonly Reading[];
  readonly #peers: readonly HostWindow[] | null;
  #model: JobModel | undefined;
  #ranks: ReturnType<typeof rankLoadOf>;

  /** `peers` has the job's other ranks. It is null where another starter speaks for the ranks. */
  constructor(state: StarterState, window: readonly Reading[], peers: readonly HostWindow[] | null = []) {
    this.#peers = peers;
    this.state = state;
    this.window = window;
  }

  get latest(): Reading | undefined {
    return this.window.at(-1);
  }

  get model(): JobModel {
    this.#model ??= new JobModel(this.state, this.window);
    return this.#model;
  }

  get ranks(): ReturnType<typeof rankLoadOf> {
    if (this.#peers) this.#ranks ??= rankLoadOf([...this.#peers, { host: this.state.host, window: this.window }]);
    return this.#ranks;
  }
}

type Read = (moment: Moment) => Value | undefined;

const mean =
  (metric: Metric): Read =>
  ({ window }) =>
    meanOf(window, metric);
const workersOf = ({ latest }: Moment) => latest?.values['farm.workers'];
const stageOf = ({ model }: Moment) => model.pipeline?.slowest;
const affinityOf = ({ state }: Moment) => state.knobs.find(({ name }) => name === AFFINITY_KNOB);

const READS: Record<VariableName, Read> = {
  'job.ageSeconds': ({ latest }) => latest?.toSeconds,
  'cpu.cores': mean('cpu.cores'),
  'cpu.usableCores': mean('cpu.usableCores'),
  'cpu.waitingThreads': mean('cpu.waitingThreads'),
  'memory.bytes': mean('memory.bytes'),
  'host.idleCores': mean('host.idleCores'),
  'host.idleCoresElsewhere': mean('host.idleCoresElsewhere'),
  'host.memoryAvailableBytes': mean('host.memoryAvailableBytes'),
  'affinity.cpus': (moment) => affinityOf(moment)?.value,
  'affinity.allowed': (moment) => {
    const knob = affinityOf(moment);
    return knob && 'allowed' in knob ? knob.allowed : undefined;
  },
  'farm.workers': workersOf,
  'farm.busyShare': (moment) => {
    const [workers, busy] = [workersOf(moment), meanOf(moment.window, 'farm.busyWorkers')];
    return workers && busy !== undefined ? Math.min(1, busy / workers) : undefined;
  },
  'farm.coresPerWorker': ({ model }) => model.farm?.coresPerWorker,
  'farm.tasksPerSecond': mean('farm.tasksPerSecond'),
  'farm.taskSeconds': ({ window }) => meanTaskSeconds(window),
  'farm.taskSpread': ({ window }) => taskSpreadOf(window),
  'farm.draining': (moment) => (workersOf(moment) && moment.latest ? isDraining(moment.latest) : undefined),
  'farm.chunk': ({ state }) => countKnobOf(state, CHUNK_KNOB)?.value,
  'farm.cutoff': ({ model }) => model.leaves?.cutoff,
  'farm.itemsPerMessage': mean('farm.itemsPerMessage'),
  'farm.messageShare': ({ model }) => model.chunks?.messageShare,
  'farm.masterShare': mean('farm.masterShare'),
  'stage.name': (moment) => stageOf(moment)?.name,
  'stage.replicas': (moment) => stageOf(moment)?.replicas,
  'stage.busyShare': (moment) => stageOf(moment)?.busyShare,
  'stage.taskSeconds': (moment) => stageOf(moment)?.taskSeconds,
  'stage.nextBusyShare': ({ model: { pipeline } }) => pipeline && (pipeline.others[0]?.busyShare ?? 0),
  'spmd.ranks': ({ ranks }) => ranks?.ranks,
  'spmd.loadBalance': ({ ranks }) => ranks?.loadBalance,
  'spmd.communicationEfficiency': ({ ranks }) => ranks?.communicationEfficiency,
  'spmd.parallelEfficiency': ({ ranks }) => ranks?.parallelEfficiency,
  'spmd.slowestRank': ({ ranks }) => ranks?.slowestRank,
  'spmd.othersWaitShare': ({ ranks }) => ranks && 1 - ranks.othersUsefulShare,
  'spmd.hosts': ({ ranks }) => ranks?.hosts,
  'spmd.slowestHost': ({ ranks }) => ranks?.slowestHost,
  'spmd.hostRanks': ({ ranks }) => ranks?.hostRanks,
  'spmd.coreWaitShare': ({ ranks }) => ranks?.coreWaitShare,
  'spmd.hostSlowdown': ({ ranks }) => ranks?.hostSlowdown,
  'spmd.hostShare': ({ ranks }) => ranks?.hostShare,
  'model.bestWorkers': ({ model }) => model.bestWorkers,
  'model.gainAtBest': ({ model }) => model.predictGain(WORKERS_KNOB, model.bestWorkers),
  'model.measuredCounts': ({ model }) => model.farm && model.measured.length,
  'model.bestChunk': ({ model }) => model.bestChunk,
  'model.gainAtBestChunk': ({ model }) => model.predictGain(CHUNK_KNOB, model.bestChunk),
  'model.bestCutoff': ({ model }) => model.bestCutoff,
  'model.gainAtBestCutoff': ({ model }) => model.predictGain(CUTOFF_KNOB, model.bestCutoff),
  'model.bestReplicas': ({ model }) => model.bestReplicas,
  'model.gainAtBestReplicas': (moment) => {
    const stage = stageOf(moment);
    return stage && moment.model.predictGain(replicasKnob(stage.name), moment.model.bestReplicas);
  },
};

interface Group {
  names(moment: Moment): string[];
  read(moment: Moment, name: string): number | undefined;
}

function knobGroup(read: (state: StarterState, name: string) => number | undefined): Group {
  return {
    names: ({ state }) => state.knobs.filter(isCountKnob).map(({ name }) => name),
    read: ({ state }, name) => (countKnobOf(state, name)?.available ? read(state, name) : undefined),
  };
}

function regionGroup(metric: string): Group {
  const ownOf = (window: readonly Reading[], name: string) =>
    window.map((reading) => ({ ...reading, values: reading.regions.get(name) ?? {} }));
  return {
    names: ({ window }) => window.flatMap(({ regions }) => [...regions.keys()]),
    read: ({ window }, name) => meanOf(ownOf(window, name), metric as Metric),
  };
}

const GROUPS = new Map<string, Group>([
  ['knob', knobGroup((state, name) => countKnobOf(state, name)?.value)],
  ['knobMin', knobGroup((state, name) => countKnobOf(state, name)?.min)],
  ['knobMax', knobGroup(limitOf)],
  [
    'metric',
    {
      names: ({ window }) => window.flatMap(({ values }) => Object.keys(values)),
      read: ({ window }, name) => meanOf(window, name as Metric),
    },
  ],
  ['region', regionGroup('region.busyThreads')],
  ['regionCalls', regionGroup('region.callsPerSecond')],
]);

function read(moment: Moment, name: string): Value | undefined {
  if (Object.hasOwn(READS, name)) return READS[name as VariableName](moment);
  const dot = name.indexOf('.');
  return GROUPS.get(name.slice(0, dot))?.read(moment, name.slice(dot + 1));
}

function allNames(moment: Moment): Set<string> {
  const open = [...GROUPS].flatMap(([group, { names }]) => names(moment).map((name) => `${group}.${name}`));
  return new Set([...Object.keys(READS), ...open]);
}

/** By default, all that have a value. */
export function valuesOf(moment: Moment, names: Iterable<string> = allNames(moment)): Variables {
  const variables: Variables = {};
  for (const name of names) {
    const value = read(moment, name);
    if (typeof value === 'number' ? Number.isFinite(value) : value !== undefined) variables[name] = value;
  }
  return variables;
}
