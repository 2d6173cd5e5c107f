// What is saved of one starter's analysis. A field that older saves lack takes its value from `blankState`.

import type { SamplingObstacle } from '@scansion/protocol';
import { type CountKnob, isCountKnob, type Knob, type Model, type Pattern, type Status } from '@scansion/protocol';
import { NO_SPENDING, type Spending } from './account/account.ts';
import type { MemoryGrant } from './grant.ts';
import type { RuleState } from './rules/rule-state.ts';
import { blankSearch, type SearchState } from './search/search.ts';
import type { Experience } from './tuner/experience.ts';
import { type ExtraWorkers, noExtraWorkers } from './tuner/extra-workers.ts';
import type { Estimate } from './tuner/gain.ts';
import type { Setback } from './tuner/setbacks.ts';

export interface StarterState {
  id: string;
  host: string;
  task?: number | undefined;
  guestOf?: string | undefined;
  hasEnded?: true;
  /** The job's, for the rules' scopes. */
  name: string;
  labels: Record<string, string>;
  atSeconds: number;
  pattern: Pattern | null;
  knobs: Knob[];
  /** The user's own bounds, by knob. */
  max: Record<string, number>;
  grant: MemoryGrant | null;
  /** By knob on trial, the value that the starter would go back to. */
  fallbacks: Status['fallbacks'];
  taskCount: Status['taskCount'] | null;
  extraWorkers: ExtraWorkers;
  /** The farm's latest count, and the latest that a rule asked for. They are the advice where there is no knob. */
  seenWorkers: number | null;
  proposedWorkers: number | null;
  /** When any knob last took another value, or the workload shifted. */
  turnedSeconds: number;
  paused: boolean;
  phase: string;
  /** How many times the workload has been seen to shift. */
  shifts: number;
  rules: RuleState[];
  search: SearchState;
  spending: Spending;
  samplingObstacle: SamplingObstacle | null;
  experience: Experience | null;
  setbacks: Setback[];
  /** By another value of the `threads` knob, what was measured with it. */
  byThreads: Record<string, Experience>;
  /** What the latest trial measured after its change. */
  lastMeasured: Estimate | null;
  /** As of the last save. */
  chart: Model | null;
}

/** One literal with every field. Added one by one, so many would make V8 keep the state as a slow dictionary. */
export function blankState(): StarterState {
  return {
    id: '',
    host: '',
    task: undefined,
    guestOf: undefined,
    name: '',
    labels: {},
    atSeconds: 0,
    pattern: null,
    knobs: [],
    max: {},
    grant: null,
    fallbacks: {},
    taskCount: null,
    extraWorkers: noExtraWorkers(),
    seenWorkers: null,
    proposedWorkers: null,
    turnedSeconds: 0,
    paused: false,
    phase: '',
    shifts: 0,
    search: blankSearch(),
    spending: NO_SPENDING,
    samplingObstacle: null,
    rules: [],
    experience: null,
    setbacks: [],
    byThreads: {},
    lastMeasured: null,
    chart: null,
  };
}

export function countKnobOf({ knobs }: StarterState, name: string): CountKnob | undefined {
  return knobs.filter(isCountKnob).find((knob) => knob.name === name);
}

export function userMaxOf({ max }: StarterState, name: string): number | undefined {
  return Object.hasOwn(max, name) ? max[name] : undefined;
}

/** The most that a rule may ask of a knob. */
export function limitOf(state: StarterState, name: string): number {
  return Math.min(countKnobOf(state, name)?.max ?? Infinity, userMaxOf(state, name) ?? Infinity);
}
