// A pattern's model takes one starter's readings, and gives predictions, a curve, and variables for the rules.
import type { KnobValue, Metric, Model, Unit } from '@scansion/protocol';
import { meanOf, type Reading } from '../reading.ts';
import type { StarterState } from '../starter-state.ts';

/** One starter's readings. */
export interface HostWindow {
  host: string;
  window: readonly Reading[];
}

/** One starter at one sample. */
export interface Situation {
  readonly state: StarterState;
  readonly window: readonly Reading[];
  /** The job's other ranks. Null where another starter speaks for the ranks. */
  readonly peers: readonly HostWindow[] | null;
}

export interface MemoryFit {
  /** How many more workers fit. */
  spareWorkers: number;
  workerBytes: number;
  /** Undefined where the host's free memory is the tighter bound. */
  limitBytes: number | undefined;
}

/** What a model makes of a situation. Of the models that answer a question, the first in the list is heard. */
export interface Fit {
  /** Undefined for a knob that it does not speak of. */
  predictGain?(knob: string, value: KnobValue): number | undefined;
  /** Where the true gain lies, 19 times in 20, if the model can say. */
  predictInterval?(knob: string, value: KnobValue): [number, number] | undefined;
  /** Called only if someone looks. */
  chart?: (() => Model) | undefined;
  memory?: MemoryFit | undefined;
  /** The most workers that fit, if more would be recommended but for memory. */
  workersHeldByMemory?(): number | undefined;
}

export type Value = number | boolean | string;
export type VariableInfo = { meaning: string } & (
  | { type: 'number'; unit: Unit }
  | { type: 'boolean' | 'string'; unit?: never }
);
type Read<Own> = (situation: Situation, fit: Own) => Value | undefined;
export type Variable<Own> = VariableInfo & { read(situation: Situation, fit: Own): Value | undefined };

export interface PatternModel<Own = unknown> {
  /** It is asked about every job, and leaves undefined what does not apply. */
  fit(situation: Situation): Own & Fit;
  /** By full name. Users' rules depend on these: add to them, and never rename one. */
  variables: Record<string, Variable<Own>>;
}

export function number<Own>(unit: Unit, meaning: string, read: Read<Own>): Variable<Own> {
  return { type: 'number', unit, meaning, read };
}

export const boolean = <Own>(meaning: string, read: Read<Own>): Variable<Own> => ({ type: 'boolean', meaning, read });
export const string = <Own>(meaning: string, read: Read<Own>): Variable<Own> => ({ type: 'string', meaning, read });

export function mean(metric: Metric): (situation: Situation) => number | undefined {
  return ({ window }) => meanOf(window, metric);
}
