// What the models of its pattern make of one starter's window of readings.
import type { KnobValue, Model, Throughput } from '@scansion/protocol';
import { predictAffinityGain } from './affinity.ts';
import { bestCutoff, type CutoffLoad, cutoffLoadOf, predictCutoffGain } from './divide-and-conquer/cutoff.ts';
import { bestChunk, type ChunkLoad, chunkLoadOf, predictChunkGain } from './farm/chunks.ts';
import type { MeasuredPoint } from './farm/curve.ts';
import { type MemoryFit, memoryFitOf } from './farm/memory.ts';
import { bestWorkers, chartOf, predictGain } from './farm/model.ts';
import { countsTasks, type FarmLoad, loadOf } from './farm/readings.ts';
import { chartOfPipeline } from './pipeline/mapping.ts';
import {
  bestReplicas,
  type PipelineLoad,
  pipelineLoadOf,
  predictBudgetGain,
  predictReplicasGain,
  replicasKnob,
} from './pipeline/model.ts';
import { meanOf, type Reading } from './reading.ts';
import { countKnobOf, limitOf, type StarterState, userMaxOf } from './starter-state.ts';
import { sum } from './sum.ts';
import { estimate } from './tuner/estimate.ts';
import { measuredPoints } from './tuner/experience.ts';

export const WORKERS_KNOB = 'workers';
export const CHUNK_KNOB = 'chunk';
export const CUTOFF_KNOB = 'cutoff';

/** As in the rule `too-few-workers`. */
const WORTH_GROWING = { busyShare: 0.85, gain: 1.15 };

export class JobModel {
  readonly farm: FarmLoad | undefined;
  readonly chunks: ChunkLoad | undefined;
  readonly leaves: CutoffLoad | undefined;
  readonly pipeline: PipelineLoad | undefined;
  readonly memory: MemoryFit | undefined;
  readonly measured: MeasuredPoint[];
  readonly #state: StarterState;
  readonly #window: readonly Reading[];
  #bestWorkers: number | undefined;

  constructor(state: StarterState, window: readonly Reading[]) {
    const isPipeline = state.pattern?.kind === 'pipeline';
    this.farm = isPipeline ? undefined : loadOf(window, state.grant);
    this.chunks = isPipeline ? undefined : chunkLoadOf(window);
    const [cutoff, budget] = [CUTOFF_KNOB, WORKERS_KNOB].map((name) => countKnobOf(state, name));
    this.leaves = this.chunks && cutoff?.available ? cutoffLoadOf(this.chunks, cutoff.value) : undefined;
    // Stages that share a budget may have more replicas between them than workers.
    const [most, mostReplicas] = budget?.available
      ? [budget.value, Infinity]
      : [Infinity, userMaxOf(state, WORKERS_KNOB) ?? Infinity];
    const stages = state.pattern?.stages ?? [];
    const pipeline = isPipeline ? pipelineLoadOf(window, stages, most, mostReplicas) : undefined;
    // One stage may have all the memory, and it is the slowest that grows.
    const replicas = pipeline?.slowest.replicas;
    this.memory = replicas ? memoryFitOf(window, replicas, replicas, state.grant) : this.farm?.memory;
    const spareReplicas = Math.min(pipeline?.spareReplicas ?? 0, this.memory?.spareWorkers ?? Infinity);
    this.pipeline = pipeline && { ...pipeline, spareReplicas };
    this.measured = measuredPoints(state.experience);
    // A copy, since a model is read again later.
    this.#state = { ...state };
    this.#window = window;
  }

  get bestWorkers(): number | undefined {
    this.#bestWorkers ??= this.farm && bestWorkers(this.farm, this.measured, limitOf(this.#state, WORKERS_KNOB));
    return this.#bestWorkers;
  }

  /** The most workers that fit, if more would be recommended but for memory. */
  get workersHeldByMemory(): number | undefined {
    const { farm, pipeline, measured } = this;
    if (pipeline && this.memory?.spareWorkers === 0) {
      const best = bestReplicas({ ...pipeline, spareReplicas: Infinity }, (stage) => this.#mostReplicas(stage));
      return best > pipeline.slowest.replicas ? sum(pipeline.stages, ({ replicas }) => replicas) : undefined;
    }
    if (!farm || farm.workersInMemory > WORTH_GROWING.gain * farm.workers) return undefined;
    const best = bestWorkers({ ...farm, workersInMemory: Infinity }, measured, limitOf(this.#state, WORKERS_KNOB));
    const isBusy = (meanOf(this.#window, 'farm.busyWorkers') ?? 0) > WORTH_GROWING.busyShare * farm.workers;
    const wouldGain = best > farm.workersInMemory && predictGain(farm, measured, best) > WORTH_GROWING.gain;
    return isBusy && wouldGain ? farm.workersInMemory : undefined;
  }

  get bestChunk(): number | undefined {
    return this.chunks && bestChunk(this.chunks, limitOf(this.#state, CHUNK_KNOB));
  }

  get bestCutoff(): number | undefined {
    return this.leaves && bestCutoff(this.leaves, limitOf(this.#state, CUTOFF_KNOB));
  }

  get bestReplicas(): number | undefined {
    return this.pipeline && bestReplicas(this.pipeline, (stage) => this.#mostReplicas(stage));
  }

  /** Undefined for a knob that no model speaks of. */
  predictGain(knob: string, value: KnobValue | undefined): number | undefined {
    if (value === undefined) return undefined;
    if (typeof value === 'string') return predictAffinityGain(this.#window, value);
    if (knob === WORKERS_KNOB && this.pipeline) return predictBudgetGain(this.pipeline, value);
    if (knob === CUTOFF_KNOB) return this.leaves && predictCutoffGain(this.leaves, value);
    if (knob === WORKERS_KNOB) return this.farm && value > 0 ? predictGain(this.farm, this.measured, value) : undefined;
    if (knob === CHUNK_KNOB) return this.chunks && predictChunkGain(this.chunks, value);
    return (this.pipeline && predictReplicasGain(this.pipeline, knob, value)) ?? undefined;
  }

  get hasChart(): boolean {
    return this.#flow !== undefined || this.#points.length > 0;
  }

  get chart(): Model | undefined {
    const [farm, pipeline, flow, points] = [this.farm, this.pipeline, this.#flow, this.#points];
    if (pipeline && flow) {
      return { knob: WORKERS_KNOB, ...chartOfPipeline(pipeline, (stage) => this.#mostReplicas(stage), flow) };
    }
    if (!farm || points.length === 0) return undefined;
    return { knob: WORKERS_KNOB, ...chartOf(farm, points, limitOf(this.#state, WORKERS_KNOB), this.#unit) };
  }

  get #flow(): number | undefined {
    return (this.pipeline && estimate(this.#window, 'tasks/s')?.value) || undefined;
  }

  get #unit(): Throughput['unit'] {
    return (
      this.#state.experience?.points[0]?.throughput.unit ?? (this.#window.every(countsTasks) ? 'tasks/s' : 'bytes/s')
    );
  }

  /** The farm's measured counts, and the present one. */
  get #points(): MeasuredPoint[] {
    const [farm, window, unit] = [this.farm, this.#window, this.#unit];
    if (!farm) return [];
    if (this.measured.some(({ workers }) => workers === farm.workers)) return this.measured;
    const metric = unit === 'tasks/s' ? 'farm.tasksPerSecond' : 'farm.bytesPerSecond';
    const rate = estimate(window, unit)?.value ?? meanOf(window, metric);
    return rate ? [...this.measured, { workers: farm.workers, rate }] : this.measured;
  }

  #mostReplicas(stage: string): number {
    const name = replicasKnob(stage);
    const knob = countKnobOf(this.#state, name);
    if (!knob) return 0;
    const failedAt = this.#state.setbacks.findLast((one) => one.knob === name && one.from === knob.value)?.to;
    // After growth that failed, what is left to try lies half way there.
    const untried = Number(failedAt) > knob.value ? Math.floor(Math.sqrt(knob.value * Number(failedAt))) : Infinity;
    return Math.min(limitOf(this.#state, name), untried);
  }
}
