// The part of a job that runs under one starter: its samples, its models, and the state of each rule on it.
import { hostFocus, type Knob, patternFocus } from '@scansion/protocol';
import { isDraining } from './farm/readings.ts';
import type { Claim } from './findings.ts';
import { History, type Reading, windowOf } from './history.ts';
import type { Observation } from './inputs.ts';
import { JobModel, WORKERS_KNOB } from './job-model.ts';
import { evaluateRule, type Rule } from './rules/rule.ts';
import { advance, type RuleState } from './rules/rule-state.ts';
import { valuesOf } from './rules/values.ts';
import { advanceSearch, noteMeasuring } from './search/search.ts';
import { blankState, type StarterState } from './starter-state.ts';
import { hasShifted, hasSlowed, stillStands } from './tuner/experience.ts';

/** A job this young has only shown how it starts. */
const MIN_AGE_SECONDS = 1.9;

export interface Firing {
  rule: Rule;
  state: RuleState;
  focus: string;
  starter: StarterAnalysis;
}

export class StarterAnalysis {
  readonly history = new History(() => this.state.turnedSeconds);
  readonly state: StarterState;
  readonly #rules: readonly Rule[];

  constructor(rules: readonly Rule[], state: Pick<StarterState, 'id' | 'host'> & Partial<StarterState>) {
    this.#rules = rules;
    this.state = { ...blankState(), ...state };
  }

  /** Gives the frame's reading, if it brought a new one. */
  observe(frame: Observation): Reading | undefined {
    const { state, history } = this;
    state.atSeconds = Math.max(state.atSeconds, frame.atSeconds);
    this.#noteTurns(frame.knobs);
    state.pattern = frame.pattern;
    state.knobs = [...frame.knobs];
    state.max = frame.max ?? {};
    state.paused = frame.paused;
    state.phase = frame.phase ?? state.phase;
    state.search = noteMeasuring(state.search, frame);
    if (!history.add(frame)) return undefined;
    state.search = advanceSearch(state.search, history, frame);
    if (state.experience && hasShifted(state.experience, history)) {
      state.slowed = hasSlowed(state.experience, history);
      state.experience = null;
      state.shifts++;
      // The next baseline must hold none of the old workload.
      state.turnedSeconds = Math.max(state.turnedSeconds, history.latest?.fromSeconds ?? 0);
    }
    state.setbacks = state.setbacks.filter((one) => stillStands(one, history, this.knob(one.knob)?.value));
    this.#runRules(history.window);
    state.chart = this.model.chart ?? state.chart;
    return history.latest;
  }

  /** Runs the rules again over the present setting's readings, so that a verdict leads at once to the next step. */
  reconsider(): void {
    const { steady, window } = this.history;
    const before = this.state.rules;
    this.state.rules = [];
    for (const reading of window) this.#runRules(windowOf(steady.slice(0, steady.indexOf(reading) + 1)));
    // A rule that waits for longer than the window keeps the time it has served.
    this.state.rules = this.state.rules.map((now) => {
      const old = before.find(({ id, diagnosis }) => id === now.id && diagnosis.part === now.diagnosis.part);
      if (!old) return now;
      return { ...now, firing: now.firing || old.firing, sinceSeconds: Math.min(now.sinceSeconds, old.sinceSeconds) };
    });
  }

  knob(name: string): Knob | undefined {
    return this.state.knobs.find((knob) => knob.name === name);
  }

  get model(): JobModel {
    return new JobModel(this.state, this.history.window);
  }

  get draining(): boolean {
    const latest = this.history.window.at(-1);
    return latest !== undefined && isDraining(latest);
  }

  get firing(): Firing[] {
    const { pattern, host, rules, search } = this.state;
    return this.#rules.flatMap((rule) => {
      const state = rules.find(({ id, firing }) => firing && id === rule.id);
      if (!state) return [];
      const part = state.diagnosis.part ?? (rule.patterns ? pattern?.program : undefined);
      // A rule for any job is about the part of it where the search has found the symptom.
      const symptom = search.claims.find(({ id }) => rule.explains.includes(id));
      return [{ rule, state, focus: part ? patternFocus(part) : (symptom?.focus ?? hostFocus(host)), starter: this }];
    });
  }

  /** What the rules and the search say holds now. */
  get claims(): Claim[] {
    const ofRules = this.firing.map(({ rule, state, focus }) => {
      const { summary, evidence, proposal, cost = this.#costOf(proposal) } = state.diagnosis;
      const { finding: id, severity, explains } = rule;
      return { id, focus, severity, summary, evidence, proposal, cost, sinceSeconds: state.sinceSeconds, explains };
    });
    return [...ofRules, ...this.state.search.claims];
  }

  /** The share of the time that the proposed setting is predicted to save. */
  #costOf(proposal: Claim['proposal']): number {
    const gain = (proposal && this.model.predictGain(proposal.knob, proposal.value)) || 1;
    return Math.max(0, 1 - 1 / gain);
  }

  #noteTurns(knobs: readonly Knob[]): void {
    const turned = knobs.filter(({ name, value }) => value !== (this.knob(name)?.value ?? value));
    if (turned.length === 0) return;
    this.state.turnedSeconds = this.state.atSeconds;
    this.state.rules = [];
    // The worker counts were measured with the other knobs as they were.
    if (turned.some(({ name }) => name !== WORKERS_KNOB)) this.state.experience = null;
  }

  #runRules(window: readonly Reading[]): void {
    const { state } = this;
    const atSeconds = window.at(-1)?.toSeconds ?? 0;
    // What was found before a pause, or at another setting, says nothing about the job as it is now.
    if (atSeconds < MIN_AGE_SECONDS) {
      state.rules = [];
      return;
    }
    const variables = valuesOf(state, window);
    state.rules = this.#rules.flatMap((rule) => {
      if (rule.patterns && !rule.patterns.includes(state.pattern?.kind ?? 'none')) return [];
      const result = evaluateRule(rule, variables);
      const previous = state.rules.find(({ id }) => id === rule.id);
      const next = advance(previous, typeof result === 'string' ? null : result, atSeconds, rule.forSeconds);
      return next ? [{ ...next, id: rule.id }] : [];
    });
  }
}
