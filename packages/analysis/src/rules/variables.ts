// Users' rules depend on these names: add to them, and never rename one.
import { METRICS, type Unit } from '@scansion/protocol';

export type ValueType = 'number' | 'boolean' | 'string';
export type Value = number | boolean | string;

type VariableInfo = { meaning: string } & (
  | { type: 'number'; unit: Unit }
  | { type: 'boolean' | 'string'; unit?: never }
);

const number = (unit: Unit, meaning: string): VariableInfo => ({ type: 'number', unit, meaning });
const boolean = (meaning: string): VariableInfo => ({ type: 'boolean', meaning });
const string = (meaning: string): VariableInfo => ({ type: 'string', meaning });

export const VARIABLES = {
  'job.ageSeconds': number('seconds', 'Time since the job started.'),
  'cpu.cores': number('cores', 'Cores that the job keeps busy.'),
  'cpu.usableCores': number('cores', 'Cores that the job is allowed to use.'),
  'cpu.waitingThreads': number('threads', 'Threads that could run but have no core.'),
  'memory.bytes': number('bytes', 'Memory that the job uses.'),
  'host.idleCores': number('cores', 'Idle cores that the job is allowed to use.'),
  'host.idleCoresElsewhere': number('cores', 'Idle cores that the waiting threads are pinned away from.'),
  'host.memoryAvailableBytes': number('bytes', 'Memory that the host can give without swapping.'),
  'affinity.cpus': string("The CPUs that the job's working threads may use, as a list."),
  'affinity.allowed': string('The CPUs that they could be given.'),
  'farm.workers': number('count', 'Tasks that the farm may run at once.'),
  'farm.busyShare': number('share', 'Share of the time that a worker holds a task.'),
  'farm.coresPerWorker': number('cores', 'Cores that one busy worker would use if it never waited for one.'),
  'farm.tasksPerSecond': number('tasks/s', 'Tasks finished each second.'),
  'farm.taskSeconds': number('seconds', 'Mean time of the tasks that finished.'),
  'farm.taskSpread': number('gain', 'Standard deviation of those times, over their mean.'),
  'farm.draining': boolean('Whether a worker is free and no task is starting.'),
  'farm.chunk': number('count', 'The value of the chunk knob, where 0 is factoring.'),
  'farm.cutoff': number('count', 'The value of the cutoff knob, where work is in proportion to size.'),
  'farm.itemsPerMessage': number('count', 'Items in each message to a worker.'),
  'farm.messageShare': number('share', "Share of a worker's busy time that goes to messages."),
  'farm.masterShare': number('share', 'Share of the time that the master hands out and collects work.'),
  'stage.name': string("The pipeline's busiest stage."),
  'stage.replicas': number('count', 'Items that this stage may work on at once.'),
  'stage.busyShare': number('share', 'Share of the time that its replicas hold an item.'),
  'stage.taskSeconds': number('seconds', 'Mean time that it takes over an item.'),
  'stage.nextBusyShare': number('share', 'Busy share of the next busiest stage.'),
  'spmd.ranks': number('count', 'Ranks that the MPI probe measures.'),
  'spmd.loadBalance': number('share', "The mean of the ranks' useful time, over the greatest."),
  'spmd.communicationEfficiency': number('share', 'Share of the time that the busiest rank spends outside MPI.'),
  'spmd.parallelEfficiency': number('share', 'Share of the time that the ranks spend outside MPI.'),
  'spmd.slowestRank': string('The rank with the most useful time, such as rank-3.'),
  'spmd.othersWaitShare': number('share', 'Share of the time that the other ranks spend inside MPI.'),
  'spmd.hosts': number('count', 'Hosts that the ranks run on.'),
  'spmd.slowestHost': string('The host of the slowest rank.'),
  'spmd.hostRanks': number('count', 'Ranks on that host.'),
  'spmd.coreWaitShare': number('share', 'Share of the time that the slowest rank waits for a core.'),
  'spmd.hostSlowdown': number('gain', 'How many times as long the same work takes on that host as on the others.'),
  'spmd.hostShare': number('share', "Share of the slowest rank's lag that its host explains. On one host it is 0."),
  'model.bestWorkers': number('count', 'Fewest workers that come close to the best predicted throughput.'),
  'model.gainAtBest': number('gain', 'Predicted throughput with that many workers, over the present one.'),
  'model.measuredCounts': number('count', 'Worker counts that trials have measured on this workload.'),
  'model.bestChunk': number('count', 'Chunk at which messages cost little.'),
  'model.gainAtBestChunk': number('gain', 'Predicted throughput with that chunk, over the present one.'),
  'model.bestCutoff': number('count', 'Cutoff at which the work that is left takes the least time.'),
  'model.gainAtBestCutoff': number('gain', 'Predicted throughput with that cutoff, over the present one.'),
  'model.bestReplicas': number('count', 'Replicas that the busiest stage needs for the flow within reach.'),
  'model.gainAtBestReplicas': number('gain', 'Predicted throughput with those replicas, over the present one.'),
} satisfies Record<string, VariableInfo>;

export type VariableName = keyof typeof VARIABLES;

/** In these groups any name may follow the dot, since programs name their own knobs, counters and regions. */
export const OPEN_GROUPS = {
  knob: number('count', "The knob's present value."),
  knobMin: number('count', 'The least that the knob may be set to.'),
  knobMax: number('count', 'The most that the knob may be set to.'),
  metric: number('count', "A metric of the whole job or its farm. A program's counter is its amount each second."),
  region: number('threads', 'Mean number of threads inside the timed region.'),
  regionCalls: number('count', 'Calls of the timed region each second.'),
};

/** The members of `metric` whose unit and meaning are known. */
export const METRIC_VARIABLES = Object.fromEntries(
  Object.entries(METRICS).map(([name, { unit, meaning }]) => [`metric.${name}`, number(unit, meaning)]),
);

/** What a rule's `minimise` finds. */
export const BEST_VARIABLES = {
  'best.value': number('count', "The knob's value at which the `time` of `minimise` is least."),
  'best.time': number('seconds', 'That least time.'),
  'best.gain': number('gain', "The time at the knob's present value, over the least."),
};

/** By full name. What is not known is absent or undefined. */
export type Variables = Record<string, Value | undefined>;
