// What the models of its pattern make of one starter's window of readings.
import type { Model } from '@scansion/protocol';
import { bestChunk, type ChunkLoad, chunkLoadOf, predictChunkGain } from './farm/chunks.ts';
import type { MeasuredPoint } from './farm/curve.ts';
import { bestWorkers, chartOf, predictGain } from './farm/model.ts';
import { countsTasks, type FarmLoad, loadOf } from './farm/readings.ts';
import { meanOf, type Reading } from './history.ts';
import {
  bestReplicas,
  type PipelineLoad,
  pipelineLoadOf,
  predictReplicasGain,
  replicasKnob,
} from './pipeline/model.ts';
import { knobOf, limitOf, type StarterState } from './starter-state.ts';
import { estimate } from './tuner/estimate.ts';
import { measuredPoints } from './tuner/experience.ts';

export const WORKERS_KNOB = 'workers';
export const CHUNK_KNOB = 'chunk';

export class JobModel {
  readonly farm: FarmLoad | undefined;
  readonly chunks: ChunkLoad | undefined;
  readonly pipeline: PipelineLoad | undefined;
  readonly measured: MeasuredPoint[];
  readonly #state: StarterState;
  readonly #window: readonly Reading[];

  constructor(state: StarterState, window: readonly Reading[]) {
    const isPipeline = state.pattern?.kind === 'pipeline';
    this.farm = isPipeline ? undefined : loadOf(window);
    this.chunks = isPipeline ? undefined : chunkLoadOf(window);
    this.pipeline = isPipeline ? pipelineLoadOf(window, state.pattern?.stages ?? []) : undefined;
    this.measured = measuredPoints(state.experience);
    this.#state = state;
    this.#window = window;
  }

  get bestWorkers(): number | undefined {
    return this.farm && bestWorkers(this.farm, this.measured, limitOf(this.#state, WORKERS_KNOB));
  }

  get bestChunk(): number | undefined {
    return this.chunks && bestChunk(this.chunks, limitOf(this.#state, CHUNK_KNOB));
  }

  get bestReplicas(): number | undefined {
    const limit = (stage: string) => {
      const name = replicasKnob(stage);
      const knob = knobOf(this.#state, name);
      const setback = this.#state.setbacks.findLast((one) => one.knob === name && one.from === knob?.value);
      // After growth that failed, what is left to try lies half way there.
      const untried =
        setback && setback.to > setback.from ? Math.floor(Math.sqrt(setback.from * setback.to)) : Infinity;
      return knob ? Math.min(limitOf(this.#state, name), untried) : 0;
    };
    return this.pipeline && bestReplicas(this.pipeline, limit);
  }

  /** Undefined for a knob that no model speaks of. */
  predictGain(knob: string, value: number | undefined): number | undefined {
    if (value === undefined) return undefined;
    if (knob === WORKERS_KNOB) return this.farm && value > 0 ? predictGain(this.farm, this.measured, value) : undefined;
    if (knob === CHUNK_KNOB) return this.chunks && predictChunkGain(this.chunks, value);
    return (this.pipeline && predictReplicasGain(this.pipeline, knob, value)) ?? undefined;
  }

  get chart(): Model | undefined {
    const [farm, window] = [this.farm, this.#window];
    if (!farm) return undefined;
    const unit =
      this.#state.experience?.points[0]?.throughput.unit ?? (window.every(countsTasks) ? 'tasks/s' : 'bytes/s');
    const counted = meanOf(window, unit === 'tasks/s' ? 'farm.tasksPerSecond' : 'farm.bytesPerSecond');
    const rate = estimate(window, unit)?.value ?? counted;
    const isKnown = this.measured.some(({ workers }) => workers === farm.workers);
    const points = isKnown || !rate ? this.measured : [...this.measured, { workers: farm.workers, rate }];
    if (points.length === 0) return undefined;
    return { knob: WORKERS_KNOB, ...chartOf(farm, points, limitOf(this.#state, WORKERS_KNOB), unit) };
  }
}
