import type { KnobValue, Recommendation } from '@scansion/protocol';

/** A knob's value in a line of text. A chunk of 0 is no size: each is cut to suit the work that is left. */
export function formatKnobValue(knob: string, value: KnobValue): string {
  return isAdaptive(knob, value) ? 'adaptive (factoring)' : String(value);
}

export function briefKnobValue(knob: string, value: KnobValue): string {
  return isAdaptive(knob, value) ? 'adaptive' : String(value);
}

export function isAdaptive(knob: string, value: KnobValue | null): boolean {
  return knob === 'chunk' && value === 0;
}

export function formatChange({ knob, from, to }: { knob: string; from: KnobValue; to: KnobValue }): string {
  return `${knob} ${briefKnobValue(knob, from)} → ${briefKnobValue(knob, to)}`;
}

/** "Raise workers from 1 to 2". */
export function describeAdvice({ knob, from, to }: Recommendation): string {
  const hasNoOrder = typeof to === 'string' || isAdaptive(knob, from) || isAdaptive(knob, to);
  const verb = hasNoOrder ? 'Change' : Number(to) > Number(from) ? 'Raise' : 'Lower';
  return `${verb} ${knob} from ${formatKnobValue(knob, from)} to ${formatKnobValue(knob, to)}`;
}
