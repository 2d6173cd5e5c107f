// What a verdict teaches one starter.

import type { Action } from '@scansion/protocol';
import { pipeline } from '../patterns/pipeline/index.ts';
import { replicasKnob } from '../patterns/pipeline/model.ts';
import type { StarterAnalysis } from '../starter-analysis.ts';
import type { Arm } from './arm.ts';
import { type Estimate, LEAST_EFFECT } from './gain.ts';
import { remember } from './setbacks.ts';

export interface Side {
  arm: Arm;
  starter: StarterAnalysis;
}

function isSetback(action: Action, starter: StarterAnalysis): boolean {
  const { knob, from, to, verdict, undoes, predictedGain } = action;
  const gain = action.measuredGain ?? 1;
  if (undoes !== null || verdict === 'helped') return false;
  if (verdict === 'hurt') return true;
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
  const { id, knob, from, to } = action;
  const { generation } = arm;
  const old = { throughput: before, freeCores: arm.freeCores, coresPerWorker: arm.coresPerWorker };
  state.lastMeasured = after;
  if (isSetback(action, starter)) {
    state.setbacks = remember(state.setbacks, { ...old, action: id, generation, knob, from, to });
  }
  starter.reconsider();
}
