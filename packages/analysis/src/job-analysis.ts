import type { Job } from '@scansion/protocol';
import {
  type Action,
  addTaskCounts,
  type Command,
  type Finding,
  isActive,
  type JobSummary,
  type KnobValue,
  type MetricValues,
  once,
  type Recommendation,
  Refusal,
  stillHolds,
  type TimeSpent,
  type WorkersSeen,
} from '@scansion/protocol';
import { evidenceOf, type Spending, stepsOf, wholeAccountOf } from './account/account.ts';
import { concludeRun } from './account/whole-run.ts';
import { updateFindings } from './findings.ts';
import { endedHeadline } from './headline/ended.ts';
import { runningHeadline } from './headline/running.ts';
import { obstacleOf } from './headline/words.ts';
import { type ActionRequest, AUTO, type JobFacts, type Observation, type SampleFrame } from './inputs.ts';
import { WORKERS_KNOB } from './knob-names.ts';
import type { JobModel } from './patterns/job-model.ts';
import type { Policy } from './policy.ts';
import type { JobScope } from './rules/job-scope.ts';
import { valuesOf } from './rules/values.ts';
import type { Variables } from './rules/variables.ts';
import { type SavedAnalysis, upgraded } from './saved-analysis.ts';
import { ordersOf } from './search/search.ts';
import { totalTimeSpent, viewSearch } from './search/view.ts';
import { type Firing, StarterAnalysis } from './starter-analysis.ts';
import { jointClaims, peersOf, workingOf } from './starters.ts';
import { sum } from './sum.ts';
import { nextMove, restraintOn } from './tuner/autopilot.ts';
import { extraBytesOf, WORKER_KNOBS } from './tuner/extra-workers.ts';
import { memoryAdviceOf, missingKnobOf } from './tuner/limits.ts';
import { type Advised, type Plan, Tuner } from './tuner/tuner.ts';

/** A starter this far behind the job's newest frame has ended, or is out of touch. */
const SILENT_SECONDS = 10;
/** With more starters than this, findings are renewed on the stroke of each second, and not for each frame. */
const FEW_STARTERS = 8;

export type RecordedAction = Plan & Pick<Action, 'who' | 'atSeconds'>;

/** What the rules read at one sample. */
export interface RuleInput {
  atSeconds: number;
  scope: JobScope;
  /** By default, all that have a value. */
  variables(names?: Iterable<string>): Variables;
}

/** All that is concluded about one job. The same frames and requests always give the same conclusions. */
export class JobAnalysis {
  readonly #policy: Policy;
  readonly #starters = new Map<string, StarterAnalysis>();
  readonly #tuner: Tuner;
  #atSeconds: number;
  #ended: boolean;
  #findings: Finding[];
  #advice: string | null;
  #memoryAdvice: string | null;

  /**
   * To restore, pass what `save` gave and the last REPLAY_SECONDS of samples up to that save, oldest first.
   * A finished job needs no samples.
   */
  constructor(policy: Policy, saved?: SavedAnalysis, recent: readonly SampleFrame[] = []) {
    const state = saved && upgraded(saved);
    this.#policy = policy;
    this.#atSeconds = state?.atSeconds ?? 0;
    this.#ended = state?.ended ?? false;
    this.#findings = state?.findings ?? [];
    this.#advice = state?.advice ?? null;
    this.#memoryAdvice = state?.memoryAdvice ?? null;
    this.#tuner = new Tuner(() => this.#inTouch, state?.tuner);
    for (const starter of state?.starters ?? [])
      this.#starters.set(starter.id, new StarterAnalysis(policy, starter, () => this.auto));
    for (const frame of recent) this.#starters.get(frame.starter)?.history.add(frame);
  }

  /** Takes every frame, with or without samples, in its starter's order. Answers with the rules that began to fire. */
  observe(frame: Observation): Firing[] {
    const { starter: id, host, task, guestOf } = frame;
    const starter =
      this.#starters.get(id) ?? new StarterAnalysis(this.#policy, { id, host, task, guestOf }, () => this.auto);
    this.#starters.set(id, starter);
    this.#ended = false;
    const fromSeconds = this.#atSeconds;
    this.#atSeconds = Math.max(this.#atSeconds, frame.atSeconds);
    if (this.#starters.size > 1 && frame.pattern?.kind === 'spmd') {
      starter.peers = peersOf(starter, this.#inTouch, frame.atSeconds);
    }
    const fired = new Set(starter.firingOrShadowed.map(({ rule }) => rule));
    this.#tuner.observe(starter, starter.observe(frame));
    if (!this.#policy.isRulesOnly) this.#conclude(starter, fromSeconds);
    return starter.firingOrShadowed.filter(({ rule }) => !fired.has(rule));
  }

  #conclude(starter: StarterAnalysis, fromSeconds: number): void {
    const isCrowd = this.#starters.size > FEW_STARTERS;
    const [from, to] = isCrowd
      ? [Math.floor(fromSeconds), Math.floor(this.#atSeconds)]
      : [fromSeconds, this.#atSeconds];
    if (!isCrowd || to > from || (starter.peers?.length ?? 0) > 0) {
      const claims = this.#starters.size > 1 ? jointClaims(this.#inTouch, this.#findings) : starter.claims;
      this.#findings = updateFindings(this.#findings, claims, from, to);
    }
    for (const { state } of starter.firing) {
      const { proposal } = state.diagnosis;
      if (!proposal || starter.knob(proposal.knob)?.available || !WORKER_KNOBS.test(proposal.knob)) continue;
      if (proposal.knob === WORKERS_KNOB) starter.state.proposedWorkers = Number(proposal.value);
      this.#advice = starter.state.pattern?.advice?.replaceAll('{value}', String(proposal.value)) ?? this.#advice;
    }
    const memoryAdvice = memoryAdviceOf(starter);
    if (memoryAdvice !== undefined) this.#memoryAdvice = memoryAdvice;
  }

  /** The job is over (or lost): findings close, and a pending trial is inconclusive. A later `observe` reopens it. */
  end(atSeconds: number): void {
    this.#ended = true;
    this.#tuner.interrupt('The job ended before the gain could be measured.', atSeconds);
    for (const { state } of this.#starters.values()) {
      state.rules = [];
      state.search = { ...state.search, claims: [] };
    }
    const parts = this.#spending;
    const held = updateFindings(this.#findings, [], atSeconds, atSeconds);
    this.#findings = concludeRun(held, stepsOf(parts), parts[0]?.host ?? '', atSeconds);
  }

  /**
   * Records a change or an undo and starts its trial. Call it before sending the knob to the starters, and send
   * `action.knob = action.to` only if `isNew`: a second Apply of one recommendation, or a second Undo of one action,
   * gives the first one's action. Throws a Refusal for an unknown or unavailable knob, a value that is out of range,
   * not whole or already set, stale advice, an action that cannot be undone, or an ended job.
   */
  begin(request: ActionRequest): { action: Action; isNew: boolean } {
    const repeated = this.#tuner.repeated(request);
    if (repeated) return { action: repeated, isNew: false };
    this.#demandRunning();
    const tuner = this.#tuner;
    const [advised] = this.#advise();
    const plan = 'undoes' in request ? tuner.planUndo(request.undoes) : tuner.planChange(request, advised);
    const action = tuner.begin(plan, request.who, request.atSeconds);
    // Someone who applies the advice agrees with the rules.
    if (!action.recommendation) tuner.state.held = [...new Set([...tuner.state.held, action.knob])];
    return { action, isNew: true };
  }

  /** Makes again an action that a recorded job had, whatever the rules now say. */
  redo(action: RecordedAction): void {
    const { who, atSeconds, ...plan } = action;
    this.#tuner.begin(plan, who, atSeconds);
  }

  /** Switching on also hands back the knobs that people have set. */
  setAuto(on: boolean): void {
    this.#demandRunning();
    this.#tuner.state.auto = on;
    if (on) this.#tuner.state.held = [];
  }

  /** Begins the tuner's own next action, if it has one. The caller vouches that the frames are fresh, and sends it. */
  steer(atSeconds: number): Action | undefined {
    const plan = this.#nextMove;
    return plan && this.#tuner.begin(plan, AUTO, atSeconds);
  }

  /** Every finding that has held, those that still do first. */
  get findings(): Finding[] {
    return this.#findings;
  }

  /** The rules that fire now, those in shadow too. */
  get firing(): Firing[] {
    return this.#inTouch.flatMap((starter) => starter.firingOrShadowed);
  }

  /** The latest that any starter has. It stays as it is while the job goes on. */
  get ruleInput(): RuleInput | undefined {
    const timeOf = (moment: JobModel | undefined) => moment?.window.at(-1)?.toSeconds ?? 0;
    // Only the starter that speaks for the ranks has their variables.
    const speaking = [...this.#starters.values()].filter(({ peers }) => peers);
    const [starter] = (speaking.length > 0 ? speaking : [...this.#starters.values()]).sort(
      (a, b) => timeOf(b.moment) - timeOf(a.moment),
    );
    const moment = starter?.moment;
    return moment && { atSeconds: timeOf(moment), scope: starter.scope, variables: (names) => valuesOf(moment, names) };
  }

  /** The latest sample of each starter that is in touch. */
  get latestValues(): MetricValues[] {
    return this.#inTouch.flatMap(({ history }) => history.latest?.values ?? []);
  }

  /** The account, the search and the first model that any starter has, as they are now, worked out only if someone looks. */
  get views(): { [View in 'search' | 'model' | 'account' | 'accountEvidence' | 'steps']: () => Job[View] } {
    const [findings, hasEnded, parts] = [this.#findings, this.#ended, this.#spending];
    const searches = this.#shown.map(({ state: { host, search } }) => ({ host, search }));
    const charts = [...this.#starters.values()].map(({ chart }) => chart);
    return {
      account: once(() => wholeAccountOf(parts)),
      accountEvidence: once(() => evidenceOf(parts)),
      steps: once(() => stepsOf(parts).map(({ use: _, ...step }) => step)),
      search: once(() => viewSearch(searches, findings, hasEnded)),
      model: () => charts.find((chart) => chart())?.() ?? null,
    };
  }

  /** What each starter must be told, for the search and of trials that are over. They stand until a frame shows them carried out. */
  get orders(): { starter: string; command: Command }[] {
    return this.#inTouch.flatMap(({ state: { id, search, fallbacks } }) =>
      [...ordersOf(search, id), ...this.#tuner.releases(fallbacks)].map((command) => ({ starter: id, command })),
    );
  }

  get timeSpent(): TimeSpent {
    return totalTimeSpent(this.#shown.map(({ state }) => state.search));
  }

  get recommendation(): Recommendation | null {
    const [advised] = this.#advise();
    if (!advised) return null;
    const { summary: _, rule: _rule, mayAct: _mayAct, statedGain: _statedGain, ...recommendation } = advised;
    return recommendation;
  }

  /** Why the tuner does not apply the recommendation; or what to do next time, which outlasts its finding. */
  get advice(): string | null {
    const [advised] = this.auto ? this.#advise() : [];
    if (advised && !advised.mayAct) return `The tuner leaves this to you: the rule ${advised.rule} may only advise.`;
    return (advised && restraintOn(this.#tuner, advised.knob)) ?? this.#memoryAdvice ?? this.#advice;
  }

  /** The value to send with the newest action, for its starters to go back to if nobody is left to judge it. */
  get fallback(): KnobValue | undefined {
    return this.#tuner.state.fallback;
  }

  /** What these starters show of the job's workers. */
  workersOf(ids: readonly string[]): WorkersSeen {
    const starters = ids.flatMap((id) => this.#starters.get(id) ?? []);
    return {
      missingKnob: starters.length > 0 ? missingKnobOf(starters) : null,
      taskCount: addTaskCounts(starters.flatMap(({ state }) => state.taskCount ?? [])),
      extraWorkersBytes: sum(starters, ({ state }) => extraBytesOf(state.extraWorkers)),
    };
  }

  get auto(): boolean {
    return this.#tuner.state.auto;
  }

  /** Whether `steer` would act. */
  get wantsToSteer(): boolean {
    return this.#nextMove !== undefined;
  }

  /** Oldest first. */
  get actions(): Action[] {
    return this.#tuner.state.actions;
  }

  get undoable(): number | null {
    return this.#tuner.undoable?.id ?? null;
  }

  headline(job: JobFacts): JobSummary['headline'] {
    if (job.state === 'queued') return { text: 'Waiting to start.', tone: 'info' };
    if (!isActive(job)) {
      const [parts, obstacle] = [this.#spending, obstacleOf(this.#shown)];
      return endedHeadline(job, {
        actions: this.actions,
        top: this.#findings[0],
        account: wholeAccountOf(parts),
        steps: stepsOf(parts),
        obstacle,
      });
    }
    return runningHeadline({
      starters: this.#starters.size > 1 ? workingOf(this.#inTouch) : this.#inTouch,
      finding: this.#findings.find(stillHolds),
      action: this.actions.at(-1),
      secondsSinceVerdict: this.#atSeconds - this.#tuner.state.concludedSeconds,
      ageSeconds: this.#atSeconds,
    });
  }

  save(): SavedAnalysis {
    return structuredClone({
      version: 2,
      atSeconds: this.#atSeconds,
      ended: this.#ended,
      findings: this.#findings,
      advice: this.#advice,
      memoryAdvice: this.#memoryAdvice,
      starters: [...this.#starters.values()].map(({ state, chart }) => ({ ...state, chart: chart() })),
      tuner: this.#tuner.state,
    });
  }

  get #inTouch(): StarterAnalysis[] {
    if (this.#ended) return [];
    return [...this.#starters.values()].filter(({ state }) => state.atSeconds >= this.#atSeconds - SILENT_SECONDS);
  }

  /** Whose search and time are the job's. */
  get #shown(): StarterAnalysis[] {
    const all = [...this.#starters.values()];
    return all.length > 1 ? workingOf(all) : all;
  }

  get #spending(): Spending[] {
    return this.#shown.map(({ state }) => state.spending);
  }

  /** In the order of the rules. However many fire, the first is the one decision. */
  *#advise(): Generator<Advised, undefined> {
    for (const firing of this.#inTouch.flatMap((starter) => starter.firing)) {
      const advised = this.#tuner.recommend(firing);
      if (advised) yield advised;
    }
  }

  get #nextMove(): Plan | undefined {
    if (!this.auto) return undefined;
    return nextMove(
      this.#tuner,
      [...this.#advise()].filter(({ mayAct }) => mayAct),
      this.#atSeconds,
    );
  }

  #demandRunning(): void {
    if (!this.#ended) return;
    throw new Refusal('conflict', 'The job has ended, so nothing can change. Run it again to tune it.');
  }
}
