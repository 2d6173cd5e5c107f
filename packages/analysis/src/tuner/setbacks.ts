// Changes that failed. They are not offered again until the workload shifts.
import type { KnobValue } from '@scansion/protocol';
import type { History } from '../history.ts';
import { generationOf } from '../reading.ts';
import { type Conditions, haveChanged } from './shift.ts';

const MOST_SETBACKS = 16;

/** A change that hurt, or growth that gained nothing, with the conditions before it. */
export interface Setback extends Conditions {
  action: number;
  generation: number;
  knob: string;
  from: KnobValue;
  to: KnobValue;
}

export function remember(setbacks: readonly Setback[], setback: Setback): Setback[] {
  return [...setbacks, setback].slice(-MOST_SETBACKS);
}

/** `value` is that of the setback's knob now. */
export function stillStands(setback: Setback, history: History, value: KnobValue | undefined): boolean {
  if (generationOf(history.latest) !== setback.generation) return false;
  return value !== setback.from || !haveChanged(setback, history.steady);
}

/** Whether a change would go the same way as a setback, at least as far. */
export function repeats(setback: Setback, knob: string, from: KnobValue, to: KnobValue): boolean {
  if (setback.knob !== knob || setback.from !== from) return false;
  if (typeof to === 'string') return to === setback.to;
  return setback.to > from ? to >= Number(setback.to) : to <= Number(setback.to);
}
