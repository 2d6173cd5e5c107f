// The part of a job that runs under one starter: its samples, its farm's model, and the state of each rule on it.
import { hostFocus, type Knob, type Pattern, patternFocus } from '@scansion/protocol';
import { bestWorkers, predictGain } from './farm/model.ts';
import { isDraining, loadOf, meanTaskSeconds } from './farm/readings.ts';
import { History, meanOf, type Reading } from './history.ts';
import type { Observation } from './inputs.ts';
import { evaluateRule, type Rule } from './rules/rule.ts';
import { advance, type RuleState } from './rules/rule-state.ts';
import type { Variables } from './rules/variables.ts';
import { type Experience, hasShifted, measuredPoints } from './tuner/experience.ts';

/** The knob that the farm model speaks of. */
export const WORKERS_KNOB = 'workers';
/** A job this young has only shown how it starts. */
const MIN_AGE_SECONDS = 1.9;

export interface StarterState {
  id: string;
  host: string;
  atSeconds: number;
  pattern: Pattern | null;
  knobs: Knob[];
  paused: boolean;
  rules: (RuleState & { id: string })[];
  experience: Experience | null;
}

export interface Firing {
  rule: Rule;
  state: RuleState;
  focus: string;
  starter: StarterAnalysis;
}

export class StarterAnalysis {
  readonly history = new History();
  readonly state: StarterState;
  readonly #rules: readonly Rule[];

  constructor(rules: readonly Rule[], state: Pick<StarterState, 'id' | 'host'> & Partial<StarterState>) {
    this.#rules = rules;
    this.state = { atSeconds: 0, pattern: null, knobs: [], paused: false, rules: [], experience: null, ...state };
  }

  /** Gives the frame's reading, if it brought a new one. */
  observe(frame: Observation): Reading | undefined {
    const { state, history } = this;
    state.atSeconds = Math.max(state.atSeconds, frame.atSeconds);
    state.pattern = frame.pattern;
    state.knobs = [...frame.knobs];
    state.paused = frame.paused;
    if (!history.add(frame)) return undefined;
    if (state.experience && hasShifted(state.experience, history)) state.experience = null;
    this.#runRules(frame.atSeconds);
    return history.latest;
  }

  knob(name: string): Knob | undefined {
    return this.state.knobs.find((knob) => knob.name === name);
  }

  predictGain(knob: string, value: number): number | null {
    const load = knob === WORKERS_KNOB && value > 0 && loadOf(this.history.window);
    return load ? predictGain(load, measuredPoints(this.state.experience), value) : null;
  }

  get draining(): boolean {
    const latest = this.history.window.at(-1);
    return latest !== undefined && isDraining(latest);
  }

  get firing(): Firing[] {
    const { pattern, host, rules } = this.state;
    return this.#rules.flatMap((rule) => {
      const state = rules.find(({ id, firing }) => firing && id === rule.id);
      if (!state) return [];
      const focus = rule.pattern && pattern ? patternFocus(pattern.program) : hostFocus(host);
      return [{ rule, state, focus, starter: this }];
    });
  }

  #runRules(atSeconds: number): void {
    const { state } = this;
    const window = this.history.window;
    // What was found before a pause, or at another setting, says nothing about the job as it is now.
    if (window.length === 0 || atSeconds < MIN_AGE_SECONDS) {
      state.rules = [];
      return;
    }
    const variables = this.#variables(window, atSeconds);
    state.rules = this.#rules.flatMap((rule) => {
      if (rule.pattern && rule.pattern !== (state.pattern?.kind ?? 'none')) return [];
      const result = evaluateRule(rule, variables);
      const previous = state.rules.find(({ id }) => id === rule.id);
      const next = advance(previous, typeof result === 'string' ? null : result, atSeconds, rule.forSeconds);
      return next ? [{ ...next, id: rule.id }] : [];
    });
  }

  #variables(window: readonly Reading[], atSeconds: number): Variables {
    const workers = window.at(-1)?.values['farm.workers'];
    const busyWorkers = meanOf(window, 'farm.busyWorkers');
    const load = loadOf(window);
    const measured = measuredPoints(this.state.experience);
    const best = load && bestWorkers(load, measured, this.knob(WORKERS_KNOB)?.max ?? Infinity);
    return {
      'job.ageSeconds': atSeconds,
      'cpu.cores': meanOf(window, 'cpu.cores'),
      'cpu.usableCores': meanOf(window, 'cpu.usableCores'),
      'cpu.waitingThreads': meanOf(window, 'cpu.waitingThreads'),
      'memory.bytes': meanOf(window, 'memory.bytes'),
      'host.idleCores': meanOf(window, 'host.idleCores'),
      'host.memoryAvailableBytes': meanOf(window, 'host.memoryAvailableBytes'),
      'farm.workers': workers,
      'farm.busyShare': workers && busyWorkers !== undefined ? Math.min(1, busyWorkers / workers) : undefined,
      'farm.coresPerWorker': load?.coresPerWorker,
      'farm.tasksPerSecond': meanOf(window, 'farm.tasksPerSecond'),
      'farm.taskSeconds': meanTaskSeconds(window),
      'farm.draining': workers ? this.draining : undefined,
      'model.bestWorkers': best,
      'model.gainAtBest': load && best && predictGain(load, measured, best),
    };
  }
}
