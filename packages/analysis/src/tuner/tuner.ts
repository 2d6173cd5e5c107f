// A job's actions. Only the newest can be on trial: one change at a time.

import {
  type Action,
  type Command,
  type Knob,
  type KnobValue,
  type Outcome,
  type Recommendation,
  Refusal,
  type Status,
  settingFor,
} from '@scansion/protocol';
import { type ActionRequest, AUTO, type ChangeRequest } from '../inputs.ts';
import { THREADS_KNOB, WORKERS_KNOB } from '../knob-names.ts';
import type { Reading } from '../reading.ts';
import type { Firing, StarterAnalysis } from '../starter-analysis.ts';
import { sum } from '../sum.ts';
import { changeFor } from './advice.ts';
import { type Arm, advanceArm } from './arm.ts';
import { presentOf, withUnmeasured } from './experience.ts';
import { noteChange } from './extra-workers.ts';
import type { Side } from './lesson.ts';
import { describeAbsence, missingKnobOf } from './limits.ts';
import { bestSettingOf } from './next-threads.ts';
import { inconclusive, judge, openTrial } from './trial.ts';

const MAX_ACTIONS = 200;
/** Time for a change to show in the samples, so that advice from before it is not offered again. */
const QUIET_SECONDS = 3;

export interface TunerState {
  actions: Action[];
  nextId: number;
  arms: Arm[];
  concludedSeconds: number;
  auto: boolean;
  /** The knobs that a person has set since the tuner was last switched on. */
  held: string[];
  /** The last proven value of the newest action's knob, if that action had a trial and is no undo. */
  fallback?: KnobValue | undefined;
}

/** A recommendation, with its rule's id and sentence, and the gain that the rule itself predicts. */
export type Advised = Recommendation & {
  rule: string;
  summary: string;
  mayAct: boolean;
  statedGain: number | undefined;
};

export type Plan = Pick<Action, 'knob' | 'to' | 'why' | 'rule' | 'recommendation' | 'undoes'> & {
  statedGain?: number | undefined;
};

export const isOwn = ({ who, undoes }: Action) => who === AUTO && undoes === null;

function canTake(knob: Knob | undefined, value: KnobValue): boolean {
  try {
    return knob !== undefined && settingFor(knob, value) !== undefined;
  } catch {
    return false;
  }
}

export class Tuner {
  readonly state: TunerState;
  readonly #starters: () => StarterAnalysis[];

  /** `starters` gives those that are in touch. */
  constructor(starters: () => StarterAnalysis[], state?: Partial<TunerState>) {
    this.#starters = starters;
    this.state = { actions: [], nextId: 1, arms: [], concludedSeconds: 0, auto: false, held: [], ...state };
  }

  get #pending(): Action | undefined {
    const last = this.state.actions.at(-1);
    return last?.verdict === 'pending' ? last : undefined;
  }

  get undoable(): Action | undefined {
    const last = this.state.actions.at(-1);
    return last?.undoes === null && this.holders(last.knob).length > 0 ? last : undefined;
  }

  /** The search's own steps follow no rule's recommendation, and are not taken back one by one. */
  isSearchStep({ who, knob, recommendation }: Pick<Action, 'who' | 'knob' | 'recommendation'>): boolean {
    return who === AUTO && recommendation === null && (knob === WORKERS_KNOB || knob === THREADS_KNOB);
  }

  /** Whether it is a change of the automatic tuner's own that is to be taken back. */
  hasFailed(action: Action): boolean {
    const isSetback = ({ state }: StarterAnalysis) => state.setbacks.some((one) => one.action === action.id);
    return isOwn(action) && !this.isSearchStep(action) && this.holders(action.knob).some(isSetback);
  }

  /** The newest action, while it is on trial or about to be taken back. */
  get unproven(): Action | undefined {
    const last = this.state.actions.at(-1);
    return last && (last.verdict === 'pending' || (this.state.auto && this.hasFailed(last))) ? last : undefined;
  }

  /** Tells a starter that holds these fallbacks which of its changes are there to stay. */
  releases(fallbacks: Status['fallbacks']): Command[] {
    return Object.keys(fallbacks).flatMap((knob) => {
      const last = this.state.actions.findLast((action) => action.knob === knob);
      const isBehind = last && this.state.auto && this.isSearchStep(last) && this.#bestSetting?.isMatched === false;
      return last && last !== this.unproven && !isBehind ? { kind: 'keep', knob, value: last.to } : [];
    });
  }

  get #bestSetting() {
    const [holder] = this.holders(WORKERS_KNOB);
    return holder && bestSettingOf(holder.state);
  }

  /** Those that are still in touch. */
  get #sides(): Side[] {
    const starters = new Map(this.#starters().map((one) => [one.state.id, one]));
    return this.state.arms.flatMap((arm) => {
      const starter = starters.get(arm.starter);
      return starter ? [{ arm, starter }] : [];
    });
  }

  observe(starter: StarterAnalysis, reading: Reading | undefined): void {
    const action = this.#pending;
    if (!action) return;
    const { id, atSeconds } = starter.state;
    const own = this.state.arms.find((arm) => arm.starter === id);
    const sides = this.#sides;
    const lost = sides.length < this.state.arms.length ? 'A part of the job stopped reporting.' : undefined;
    const obstacle = (own && advanceArm(own, action, starter, reading)) ?? lost;
    if (obstacle) this.interrupt(obstacle, atSeconds);
    else if (own) this.#record(action, judge(action, sides, atSeconds), atSeconds);
    const { state } = starter;
    const isUnmeasured = !obstacle && !this.#pending && action.knob === WORKERS_KNOB && this.isSearchStep(action);
    if (isUnmeasured && state.experience && !presentOf(state.experience, state.turnedSeconds)) {
      state.experience = withUnmeasured(state.experience, Number(action.to), atSeconds);
    }
  }

  /** Ends the pending trial, if there is one, without a gain. */
  interrupt(note: string, atSeconds: number): void {
    const action = this.#pending;
    if (action) this.#record(action, inconclusive(note, action.before), atSeconds);
  }

  isSettling(atSeconds: number): boolean {
    const last = this.state.actions.at(-1);
    return last !== undefined && (last.verdict === 'pending' || atSeconds < last.atSeconds + QUIET_SECONDS);
  }

  recommend(firing: Firing): Advised | undefined {
    const { rule, state, starter } = firing;
    const { atSeconds } = starter.state;
    const last = this.state.actions.findLast((action) => action.rule === rule.id);
    const isCooling = last !== undefined && atSeconds < last.atSeconds + rule.cooldownSeconds;
    const change = !this.isSettling(atSeconds) && !isCooling && changeFor(firing);
    if (!change) return undefined;
    const { knob, from, to } = change;
    // A change goes to every starter that has the knob, and Slurm may have given each its own CPUs.
    if (!this.holders(knob).every((holder) => canTake(holder.knob(knob), to))) return undefined;
    // The rule's gain is for the value that it asked for, which a bound may have cut short.
    const statedGain = state.diagnosis.proposal?.value === to ? state.diagnosis.predictedGain : undefined;
    return {
      id: `${rule.id}.${from}-${to}.${this.state.nextId}`,
      finding: rule.finding,
      rule: rule.id,
      ...change,
      mayAct: rule.mode === 'act',
      statedGain,
      predictedGain: statedGain ?? this.#predictGain(knob, to),
      warning: starter.knob(knob)?.warning ?? null,
      summary: state.diagnosis.summary,
    };
  }

  /** The action that an identical request has already made. */
  repeated(request: ActionRequest): Action | undefined {
    return this.state.actions.find((action) =>
      'undoes' in request ? action.undoes === request.undoes : action.recommendation === request.recommendation,
    );
  }

  planUndo(undoes: number): Plan {
    const action = this.undoable;
    if (action?.id !== undoes) {
      const cause = 'only the latest change can, and only while its knob is there';
      throw new Refusal('conflict', `Action ${undoes} cannot be undone: ${cause}. Set the knob yourself instead.`);
    }
    const why = `Undo of ${action.knob} ${action.from} → ${action.to}.`;
    return { knob: action.knob, to: action.from, why, rule: null, recommendation: null, undoes };
  }

  /** `advised` is the recommendation now on offer. */
  planChange(request: ChangeRequest, advised?: Advised): Plan {
    const { knob, value: to, recommendation, why } = request;
    const plan = { knob, to, why: why || 'Set by hand.', rule: null, recommendation: null, undoes: null };
    if (recommendation === undefined) return plan;
    if (advised?.id !== recommendation || advised.knob !== knob || advised.to !== to) {
      throw new Refusal('conflict', 'That recommendation no longer stands. Look at the job again for the current one.');
    }
    return { ...plan, why: why || advised.summary, rule: advised.rule, recommendation, statedGain: advised.statedGain };
  }

  begin({ statedGain, ...asked }: Plan, who: string, atSeconds: number): Action {
    const knobs = this.#knobsNamed(asked.knob, asked.to);
    const plan = { ...asked, to: knobs.reduce((value, knob) => settingFor(knob, value), asked.to) };
    // A change that was only just sent does not show in the knob yet.
    const last = this.state.actions.at(-1);
    const inFlight = last?.knob === plan.knob && atSeconds < last.atSeconds + QUIET_SECONDS;
    const from = (inFlight ? [last.to] : knobs.map((knob) => knob.requested)).find((value) => value !== plan.to);
    if (from === undefined) throw new Refusal('conflict', `${plan.knob} is already ${plan.to}. Choose another value.`);

    const continuesTrial = this.unproven?.knob === plan.knob && last?.to === from;
    const isSearchStep = this.isSearchStep({ ...plan, who });
    const best = isSearchStep ? this.#bestSetting?.[plan.knob as 'workers' | 'threads'] : undefined;
    const proven = best || ((continuesTrial ? this.state.fallback : undefined) ?? from);
    const pending = this.#pending;
    if (pending && isSearchStep) this.#record(pending, judge(pending, this.#sides, atSeconds, true), atSeconds);
    this.interrupt('Another change was made before this one was measured.', atSeconds);
    const holders = this.holders(plan.knob);
    if (plan.knob === WORKERS_KNOB) for (const holder of holders) if (!holder.state.experience) holder.learn();
    const { arms, outcome } = openTrial({ ...plan, from }, holders);
    const isPredicted = knobs.some((knob) => knob.value === from);
    const predictedGain = isPredicted ? (statedGain ?? this.#predictGain(plan.knob, plan.to)) : null;
    const band =
      isPredicted && holders.length === 1 ? holders[0]?.model.predictInterval(plan.knob, plan.to) : undefined;
    // A rule may state a gain of its own, which the model's interval is not about.
    const hasBand = band && predictedGain === this.#predictGain(plan.knob, plan.to);
    const predicted = { predictedGain, ...(hasBand && { predictedInterval: band }) };
    const action = { id: this.state.nextId++, ...plan, from, who, atSeconds, ...predicted, ...outcome };
    this.state.actions = [...this.state.actions, action].slice(-MAX_ACTIONS);
    this.state.arms = arms;
    const isOnTrial = outcome.verdict === 'pending' && plan.undoes === null && plan.to !== proven;
    this.state.fallback = isOnTrial ? proven : undefined;
    for (const { state, history } of this.holders(plan.knob)) {
      state.extraWorkers = noteChange(state.extraWorkers, action, history.window);
    }
    this.state.concludedSeconds = atSeconds;
    return action;
  }

  #record(action: Action, outcome: Outcome, atSeconds: number): void {
    this.state.actions = this.state.actions.with(-1, { ...action, ...outcome });
    if (outcome.verdict === 'pending') return;
    this.state.arms = [];
    this.state.concludedSeconds = atSeconds;
  }

  holders(knob: string): StarterAnalysis[] {
    return this.#starters().filter((starter) => starter.knob(knob)?.available);
  }

  #predictGain(knob: string, value: KnobValue): number | null {
    const gains = this.holders(knob).flatMap((starter) => starter.model.predictGain(knob, value) ?? []);
    return gains.length > 0 ? sum(gains, (gain) => gain) / gains.length : null;
  }

  /** The knob as each starter has it. Throws if none does. */
  #knobsNamed(name: string, value: KnobValue): Knob[] {
    const all = this.#starters().flatMap(({ state }) => state.knobs);
    const knobs = all.filter((knob) => knob.name === name && knob.available);
    if (knobs.length > 0) return knobs;
    const missing = name === WORKERS_KNOB ? missingKnobOf(this.#starters(), value) : null;
    if (!missing && all.some((knob) => knob.name === name)) {
      throw new Refusal('conflict', `${name} cannot change now: the part of the job that obeyed it has finished.`);
    }
    const names = [...new Set(all.flatMap((knob) => (knob.available ? knob.name : [])))].join(', ');
    const why = missing?.text ?? describeAbsence(name, this.#starters());
    const sentences = [`This job has no knob "${name}".`, why, names && `Its knobs are: ${names}.`];
    throw new Refusal('bad-input', sentences.filter(Boolean).join(' '));
  }
}
