// The part of a job that runs under one starter: its samples, its models, and the state of each rule on it.

import { hostFocus, type Knob, type Model, once, patternFocus } from '@scansion/protocol';
import { spend } from './account/account.ts';
import type { Claim } from './findings.ts';
import { History } from './history.ts';
import type { Observation } from './inputs.ts';
import { THREADS_KNOB, WORKERS_KNOB } from './knob-names.ts';
import { isDraining } from './patterns/farm/readings.ts';
import { JobModel } from './patterns/job-model.ts';
import type { HostWindow } from './patterns/pattern.ts';
import type { Policy } from './policy.ts';
import { type Reading, windowOf } from './reading.ts';
import { RuleRunner } from './rule-runner.ts';
import { wordsOf } from './rule-span.ts';
import type { JobScope } from './rules/job-scope.ts';
import type { Rule } from './rules/rule.ts';
import type { RuleState } from './rules/rule-state.ts';
import { advanceSearch, noteMeasuring } from './search/search.ts';
import { blankState, type StarterState } from './starter-state.ts';
import { afterShift, follow, presentOf } from './tuner/experience.ts';
import { notePeak } from './tuner/extra-workers.ts';
import { stillStands } from './tuner/setbacks.ts';

/** A job this young has only shown how it starts. */
const MIN_AGE_SECONDS = 1.9;

/** While these and the window are as the rules saw them, so is the model. */
const MODEL_READS = ['pattern', 'knobs', 'max', 'experience', 'setbacks'] as const;

export interface Firing {
  rule: Rule;
  state: RuleState;
  starter: StarterAnalysis;
}

export class StarterAnalysis {
  readonly history = new History(() => this.state.turnedSeconds);
  readonly state: StarterState;
  /** What the rules last read. */
  moment: JobModel | undefined;
  /** The job's other ranks. Null while another starter speaks for the ranks. */
  peers: readonly HostWindow[] | null = [];
  /** Kept, so that it outlasts a change of setting and the job itself. */
  chart: () => Model | null;
  readonly #policy: Policy;
  readonly #runner: RuleRunner;
  readonly #isTuned: () => boolean;

  constructor(
    policy: Policy,
    state: Pick<StarterState, 'id' | 'host'> & Partial<StarterState>,
    isTuned: () => boolean,
  ) {
    this.#policy = policy;
    this.#isTuned = isTuned;
    this.#runner = new RuleRunner(policy, () => this.scope);
    // Adding fields after a spread would give each job's state a shape of its own, which makes every read of it slow.
    this.state = Object.assign(blankState(), state);
    const { chart } = this.state;
    this.chart = () => chart;
  }

  /** Gives the frame's reading, if it brought a new one. */
  observe(frame: Observation): Reading | undefined {
    const { state, history } = this;
    state.atSeconds = Math.max(state.atSeconds, frame.atSeconds);
    this.#noteTurns(frame.knobs);
    state.name = frame.name ?? '';
    state.labels = frame.labels ?? {};
    state.pattern = frame.pattern;
    state.knobs = [...frame.knobs];
    state.max = frame.max ?? {};
    state.grant = frame.grant ?? null;
    state.fallbacks = frame.fallbacks ?? {};
    state.taskCount = frame.taskCount ?? null;
    state.paused = frame.paused;
    state.samplingObstacle = frame.samplingObstacle ?? null;
    if (frame.isLast) state.hasEnded = true;
    state.phase = frame.phase ?? state.phase;
    state.search = noteMeasuring(state.search, frame);
    const reading = history.add(frame) ? history.latest : undefined;
    if (reading || frame.isLast) {
      state.extraWorkers = notePeak(state.extraWorkers, state.knobs, reading, frame.totals?.peakMemoryBytes ?? 0);
    }
    if (!reading) return undefined;
    state.seenWorkers = reading.values['farm.workers'] ?? state.seenWorkers;
    const { isRulesOnly, thresholds } = this.#policy;
    if (!isRulesOnly) state.spending = spend(state.spending, reading, frame);
    if (!isRulesOnly) state.search = advanceSearch(state.search, history, frame, thresholds);
    if (state.experience || (this.#isTuned() && this.knob(WORKERS_KNOB))) this.learn();
    state.setbacks = state.setbacks.filter((one) => stillStands(one, history, this.knob(one.knob)?.value));
    this.#runRules(history.window);
    if (!isRulesOnly) this.#noteModel();
    return reading;
  }

  /** Measures the present count of workers. Once that has been done, it is done for each reading. */
  learn(): void {
    const { state, history } = this;
    if (state.pattern?.kind === 'pipeline') return;
    const experience = follow(state.experience, history, state.turnedSeconds);
    if (experience !== 'shifted') {
      state.experience = experience;
      state.lastMeasured = presentOf(experience, state.turnedSeconds)?.throughput ?? state.lastMeasured;
      return;
    }
    [state.experience, state.byThreads] = [state.experience && afterShift(state.experience, history), {}];
    state.shifts++;
    // The next baseline must hold none of the old workload.
    state.turnedSeconds = Math.max(state.turnedSeconds, history.latest?.fromSeconds ?? 0);
  }

  /** Runs the rules again over the present setting's readings, so that a verdict leads at once to the next step. */
  reconsider(): void {
    const { steady, window } = this.history;
    const before = this.state.rules;
    this.state.rules = [];
    for (const reading of window) this.#runRules(windowOf(steady.slice(0, steady.indexOf(reading) + 1)));
    // A rule that waits for longer than the window keeps the time it has served.
    this.state.rules = this.state.rules.map((now) => {
      const old = before.find(
        ({ stamp, id, diagnosis }) => id === now.id && stamp === now.stamp && diagnosis.part === now.diagnosis.part,
      );
      if (!old) return now;
      const span = old.sinceSeconds < now.sinceSeconds ? old.span : now.span;
      return {
        ...now,
        span,
        firing: now.firing || old.firing,
        sinceSeconds: Math.min(now.sinceSeconds, old.sinceSeconds),
      };
    });
  }

  knob(name: string): Knob | undefined {
    return this.state.knobs.find((knob) => knob.name === name);
  }

  get model(): JobModel {
    const { state, moment } = this;
    const { window } = this.history;
    const isAsThen = (part: keyof StarterState) => moment?.state[part] === state[part];
    return moment?.window === window && MODEL_READS.every(isAsThen) ? moment : new JobModel(state, window);
  }

  get draining(): boolean {
    const latest = this.history.window.at(-1);
    return latest !== undefined && isDraining(latest);
  }

  get scope(): JobScope {
    const { pattern, name, labels } = this.state;
    return { pattern: pattern?.kind ?? 'none', name, labels };
  }

  /** Whether a rule that is not in shadow fires, or is about to. */
  get isUneasy(): boolean {
    return this.state.rules.some((state) => (this.#runner.ruleOf(state)?.mode ?? 'shadow') !== 'shadow');
  }

  /** Those of its rules that may act. */
  get actingRules(): Rule[] {
    return this.#runner.rules.filter(({ mode }) => mode === 'act');
  }

  get firing(): Firing[] {
    return this.firingOrShadowed.filter(({ rule }) => rule.mode !== 'shadow');
  }

  get firingOrShadowed(): Firing[] {
    const firing: Firing[] = [];
    for (const state of this.state.rules) {
      const rule = state.firing && this.#runner.ruleOf(state);
      if (rule) firing.push({ rule, state, starter: this });
    }
    return firing;
  }

  /** What the rules and the search say holds now. */
  get claims(): Claim[] {
    const { claims } = this.state.search;
    // Where a rule with nothing to propose agrees with the search, the search says more.
    const isRepeat = ({ id, proposal }: Claim) => !proposal && claims.some((claim) => claim.id === id);
    return [...this.ruleClaims.filter((claim) => !isRepeat(claim)), ...claims];
  }

  get ruleClaims(): Claim[] {
    return this.firing.map(({ rule, state }) => {
      const focus = this.#focusOf(rule, state);
      const { proposal, cost = this.#costOf(state.diagnosis) } = state.diagnosis;
      const { finding: id, severity, explains } = rule;
      const { sinceSeconds } = state;
      return { id, rule: rule.id, focus, severity, ...wordsOf(state), proposal, cost, sinceSeconds, explains };
    });
  }

  #focusOf({ patterns, explains, reads }: Rule, { diagnosis }: RuleState): string {
    const { pattern, host, search } = this.state;
    const part = diagnosis.part ?? (patterns ? pattern?.program : undefined);
    const isHost = diagnosis.part && reads.includes('spmd.slowestHost') && !/^rank-\d+$/.test(diagnosis.part);
    if (part) return isHost ? hostFocus(part) : patternFocus(part);
    // A rule for any job is about the part of it where the search has found the symptom.
    return search.claims.find(({ id }) => explains.includes(id))?.focus ?? hostFocus(host);
  }

  /** The share of the time that the proposed setting is predicted to save. */
  #costOf({ proposal, predictedGain }: RuleState['diagnosis']): number {
    const gain = predictedGain || (proposal && this.model.predictGain(proposal.knob, proposal.value)) || 1;
    return Math.max(0, 1 - 1 / gain);
  }

  /** Its chart is drawn only if someone looks. */
  #noteModel(): void {
    const { chart } = this.model;
    if (chart) this.chart = once(chart);
  }

  #noteTurns(knobs: readonly Knob[]): void {
    const turned = knobs.filter(({ name, value }) => value !== (this.knob(name)?.value ?? value));
    if (turned.length === 0) return;
    this.state.turnedSeconds = this.state.atSeconds;
    this.state.rules = [];
    // The worker counts were measured with the other knobs as they were.
    const { state } = this;
    for (const { name, value } of turned.filter((knob) => knob.name !== WORKERS_KNOB)) {
      const { [value]: earlier = null, ...others } = name === THREADS_KNOB ? state.byThreads : {};
      if (name === THREADS_KNOB && state.experience) others[String(this.knob(name)?.value)] = state.experience;
      [state.experience, state.byThreads] = [earlier, others];
    }
  }

  #runRules(window: readonly Reading[]): void {
    const { state } = this;
    const atSeconds = window.at(-1)?.toSeconds ?? 0;
    // What was found before a pause, or at another setting, says nothing about the job as it is now.
    if (atSeconds < MIN_AGE_SECONDS) {
      state.rules = [];
      return;
    }
    this.moment = new JobModel(state, window, this.peers);
    state.rules = this.#runner.run(state.rules, this.moment, atSeconds);
  }
}
