import { formatCpuList, parseCpuList } from './cpu-list.ts';
import { Refusal } from './refusal.ts';
import type { CountKnob, Knob } from './schemas/index.ts';

/** A whole number, or for `affinity` a CPU list. */
export type KnobValue = Knob['value'];

export function isCountKnob(knob: Knob): knob is CountKnob {
  return typeof knob.value === 'number';
}

/** The value as the knob would show it. Throws a Refusal if the knob cannot take it. */
export function settingFor(knob: Knob, value: KnobValue): KnobValue {
  const refusal = (advice: string) => new Refusal('bad-input', `${knob.name} cannot be ${value}. ${advice}`);
  if (isCountKnob(knob)) {
    if (typeof value === 'number' && Number.isInteger(value) && value >= knob.min && value <= knob.max) return value;
    throw refusal(`Use a whole number from ${knob.min} to ${knob.max}.`);
  }
  const [cpus, allowed] = [parseCpuList(String(value)), new Set(parseCpuList(knob.allowed))];
  if (cpus?.every((cpu) => allowed.has(cpu))) return formatCpuList(cpus);
  throw refusal(`Choose from the CPUs ${knob.allowed}, in a list such as 0-3,8.`);
}

export function formatKnobRange(knob: Knob): string {
  return isCountKnob(knob) ? `${knob.min} to ${knob.max}` : `of CPUs ${knob.allowed}`;
}

/** Set to 1, it makes the pools of the job's Python processes tunable. */
export const TUNABLE_VARIABLE = 'SCANSION_TUNABLE';
