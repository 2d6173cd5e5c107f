// From a rule's proposal to a change that is safe to offer.

import { isCountKnob, type Knob, settingFor } from '@scansion/protocol';
import { WORKERS_KNOB } from '../knob-names.ts';
import { farm } from '../patterns/farm/index.ts';
import type { Firing } from '../starter-analysis.ts';
import { limitOf } from '../starter-state.ts';
import type { Change } from './arm.ts';
import { repeats, type Setback } from './setbacks.ts';

function moveTo(knob: Knob, cpus: string, setbacks: readonly Setback[]): Change | undefined {
  try {
    const change = { knob: knob.name, from: knob.value, to: settingFor(knob, cpus) };
    const hasFailed = setbacks.some(({ knob: name, to }) => name === knob.name && to === change.to);
    return change.to === change.from || hasFailed ? undefined : change;
  } catch {
    // The rule has named CPUs that the job may not use.
    return undefined;
  }
}

/** Within the knob's bounds, the user's and free memory, and not a change that has already failed. */
export function changeFor({ state, starter }: Firing): Change | undefined {
  const { proposal } = state.diagnosis;
  const knob = proposal && starter.knob(proposal.knob);
  if (!proposal || !knob?.available || knob.requested !== knob.value) return undefined;
  if (starter.state.paused || starter.draining) return undefined;
  if (!isCountKnob(knob)) return moveTo(knob, String(proposal.value), starter.state.setbacks);
  if (typeof proposal.value !== 'number') return undefined;
  const inMemory = knob.name === WORKERS_KNOB ? starter.model.of(farm).load?.workersInMemory : undefined;
  const most = Math.min(limitOf(starter.state, knob.name), inMemory ?? Infinity);
  const [from, to] = [knob.value, Math.max(knob.min, Math.min(most, proposal.value))];
  // A bound may shorten a step, but never turn it round.
  if ((to - from) * (proposal.value - from) <= 0) return undefined;
  if (starter.state.setbacks.some((setback) => repeats(setback, knob.name, from, to))) return undefined;
  return { knob: knob.name, from, to };
}
