import type { KnobObstacle } from './choices.ts';
import { formatCpuList, parseCpuList } from './cpu-list.ts';
import { Refusal } from './refusal.ts';
import type { CountKnob, Knob } from './schemas/index.ts';
import type { TaskCount } from './task-count.ts';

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

/** Why a job has no `workers` knob, and what to do about it. */
export interface MissingKnob {
  reason: KnobObstacle | 'no-farm' | 'ranks' | 'pipeline' | 'not-offered';
  text: string;
}

/** What a job shows of its workers. */
export interface WorkersSeen {
  /** Null if it has the knob, or had it. */
  missingKnob: MissingKnob | null;
  /** Null if it has had no farm. */
  taskCount: TaskCount | null;
  /** The part of its peak memory that is owed to workers which were added while it ran. */
  extraWorkersBytes: number;
}
