// The value of each variable over a window of readings.
import { AFFINITY_KNOB } from '@scansion/protocol';
import { isDraining, meanTaskSeconds, taskSpreadOf } from '../farm/readings.ts';
import { meanOf, type Reading } from '../history.ts';
import { CHUNK_KNOB, CUTOFF_KNOB, JobModel, WORKERS_KNOB } from '../job-model.ts';
import { replicasKnob } from '../pipeline/model.ts';
import { rankLoadOf } from '../spmd.ts';
import { countKnobOf, type StarterState } from '../starter-state.ts';
import type { Variables } from './variables.ts';

export function valuesOf(state: StarterState, window: readonly Reading[]): Variables {
  const latest = window.at(-1);
  const workers = latest?.values['farm.workers'];
  const busyWorkers = meanOf(window, 'farm.busyWorkers');
  const model = new JobModel(state, window);
  const { bestWorkers, bestChunk, bestCutoff, bestReplicas, pipeline } = model;
  const stage = pipeline?.slowest;
  const spmd = rankLoadOf(window);
  const affinity = state.knobs.find(({ name }) => name === AFFINITY_KNOB);
  return {
    'job.ageSeconds': latest?.toSeconds,
    'cpu.cores': meanOf(window, 'cpu.cores'),
    'cpu.usableCores': meanOf(window, 'cpu.usableCores'),
    'cpu.waitingThreads': meanOf(window, 'cpu.waitingThreads'),
    'memory.bytes': meanOf(window, 'memory.bytes'),
    'host.idleCores': meanOf(window, 'host.idleCores'),
    'host.idleCoresElsewhere': meanOf(window, 'host.idleCoresElsewhere'),
    'affinity.cpus': affinity?.value,
    'affinity.allowed': affinity && 'allowed' in affinity ? affinity.allowed : undefined,
    'host.memoryAvailableBytes': meanOf(window, 'host.memoryAvailableBytes'),
    'farm.workers': workers,
    'farm.busyShare': workers && busyWorkers !== undefined ? Math.min(1, busyWorkers / workers) : undefined,
    'farm.coresPerWorker': model.farm?.coresPerWorker,
    'farm.tasksPerSecond': meanOf(window, 'farm.tasksPerSecond'),
    'farm.taskSeconds': meanTaskSeconds(window),
    'farm.taskSpread': taskSpreadOf(window),
    'farm.draining': workers && latest ? isDraining(latest) : undefined,
    'farm.chunk': countKnobOf(state, CHUNK_KNOB)?.value,
    'farm.cutoff': model.leaves?.cutoff,
    'farm.itemsPerMessage': meanOf(window, 'farm.itemsPerMessage'),
    'farm.messageShare': model.chunks?.messageShare,
    'farm.masterShare': meanOf(window, 'farm.masterShare'),
    'stage.name': stage?.name,
    'stage.replicas': stage?.replicas,
    'stage.busyShare': stage?.busyShare,
    'stage.taskSeconds': stage?.taskSeconds,
    'stage.nextBusyShare': pipeline && (pipeline.others[0]?.busyShare ?? 0),
    'spmd.ranks': spmd?.ranks,
    'spmd.loadBalance': spmd?.loadBalance,
    'spmd.communicationEfficiency': spmd?.communicationEfficiency,
    'spmd.parallelEfficiency': spmd?.parallelEfficiency,
    'spmd.slowestRank': spmd?.slowestRank,
    'spmd.othersWaitShare': spmd && 1 - spmd.othersUsefulShare,
    'model.bestWorkers': bestWorkers,
    'model.gainAtBest': model.predictGain(WORKERS_KNOB, bestWorkers),
    'model.measuredCounts': model.farm && model.measured.length,
    'model.bestChunk': bestChunk,
    'model.gainAtBestChunk': model.predictGain(CHUNK_KNOB, bestChunk),
    'model.bestCutoff': bestCutoff,
    'model.gainAtBestCutoff': model.predictGain(CUTOFF_KNOB, bestCutoff),
    'model.bestReplicas': bestReplicas,
    'model.gainAtBestReplicas': stage && model.predictGain(replicasKnob(stage.name), bestReplicas),
  };
}
