// What a verdict teaches one starter.

import type { Action } from '@scansion/protocol';
import { AUTO } from '../inputs.ts';
import { WORKERS_KNOB } from '../knob-names.ts';
import { loadOf } from '../patterns/farm/readings.ts';
import { pipeline } from '../patterns/pipeline/index.ts';
import { replicasKnob } from '../patterns/pipeline/model.ts';
import type { StarterAnalysis } from '../starter-analysis.ts';
import { type Arm, readingsAfter } from './arm.ts';
import { learn, remember } from './experience.ts';
import { type Estimate, LEAST_EFFECT } from './gain.ts';

export interface Side {
  arm: Arm;
  starter: StarterAnalysis;
}

function isSetback(action: Action, starter: StarterAnalysis): boolean {
  const { knob, from, to, verdict, undoes, predictedGain } = action;
  const gain = action.measuredGain ?? 1;
  if (undoes !== null || verdict === 'helped') return false;
  if (verdict === 'hurt') return true;
  // A probe is kept only if it helped.
  if (action.who === AUTO && action.rule === null) return true;
  // A shrink that promised no gain was made to spare workers, and has done that.
  const leastGain = (predictedGain ?? 1) > LEAST_EFFECT ? 1 : 1 / LEAST_EFFECT;
  if (typeof to === 'number' && to < Number(from)) return gain < leastGain;
  if (verdict === 'inconclusive' && gain > LEAST_EFFECT) return false;
  // Of two equally slow stages, the first to grow gains nothing until the second does.
  const slowest = starter.model.of(pipeline).load?.slowest;
  const awaitsAnother =
    slowest && replicasKnob(slowest.name) !== knob && (starter.model.of(pipeline).best ?? 0) > slowest.replicas;
  return !awaitsAnother;
}

export function teach({ arm, starter }: Side, action: Action, before: Estimate, after: Estimate): void {
  const { state } = starter;
  const { id, knob, from, to, verdict } = action;
  const { generation } = arm;
  const old = { throughput: before, freeCores: arm.freeCores, coresPerWorker: arm.coresPerWorker };
  state.lastMeasured = after;
  state.slowed = false;
  if (isSetback(action, starter)) {
    state.setbacks = remember(state.setbacks, { ...old, action: id, generation, knob, from, to });
  }
  if (knob === WORKERS_KNOB && state.pattern?.kind !== 'pipeline') {
    const load = loadOf(readingsAfter(arm, starter));
    // A difference that is only noise must not lead the model to recommend the setting again.
    const throughput = verdict === 'no-change' ? { ...after, value: before.value } : after;
    state.experience = learn(state.experience, generation, [
      { workers: Number(from), ...old },
      { workers: Number(to), throughput, freeCores: load?.freeCores ?? null, coresPerWorker: load?.coresPerWorker },
    ]);
  }
  starter.reconsider();
}
