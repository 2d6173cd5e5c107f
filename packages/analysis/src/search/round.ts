// One round of the search: test the top hypotheses, and refine each true one a step at a time.

import {
  codeFocus,
  focusLabel,
  KERNEL_FUNCTION,
  LIMITS,
  type NodeState,
  type Probe,
  type Profile,
  patternFocus,
  pidOf,
  syncFocus,
} from '@scansion/protocol';
import { besideGpus } from '../hypotheses/figures.ts';
import type { Hypothesis } from '../hypotheses/hypothesis.ts';
import { HYPOTHESES } from '../hypotheses/index.ts';
import { sum } from '../sum.ts';
import { unmeasuredOf } from '../time-spent.ts';
import type { Budget } from './budget.ts';
import type { Node } from './nodes.ts';
import type { SampleWindow } from './window.ts';

export const SAMPLES_TO_CONCLUDE = 3;
const SAMPLES_TO_REFINE = 2;
/** A true node stays true down to this far below its threshold. */
const HYSTERESIS = 0.05;
/** A part is true if it has this share of its parent's amount; a function, of its profile's samples. */
const PART_THRESHOLD = 0.3;
const FUNCTION_THRESHOLD = 0.2;
const LEAST_PART_SHOWN = 0.02;
const MOST_PARTS_SHOWN = 4;
const PREDICTED_CORES = { threads: 0.0005, waits: 0.003 };
const PREDICTED_PROFILE_SECONDS = 0.1;
/** A profile is repeated at each doubling of the time that its program has been hot, within these bounds. */
const PROFILE_LASTS_SECONDS = { least: 15, most: 600 };

const NO_ROOM = 'It waits for room in the cost budget.';
const ONE_ODD_SAMPLE = 'The mean is above the threshold, but most of the samples are not.';
const STAYS_TRUE = 'It was true, and stays so until it is 5 points under the threshold.';
const RANKS_SPIN = 'MPI ranks spin while they wait, so without the probe their CPU time says nothing.';
const NO_SAMPLES = "It takes samples of the job's code to rule this out.";
const DRIVER_IS_SILENT = "The driver does not tell what part of the GPU's time is this job's.";
const KERNEL_IS_SILENT = "This host's kernel does not tell of these waits.";

export interface Situation {
  /** Sets this starter's keys apart from the others'. */
  scope: string;
  atSeconds: number;
  window: SampleWindow;
  before: readonly Node[];
  budget: Budget;
  thresholds: Record<string, number>;
  profiles: readonly Profile[];
  /** Ranks are running that the MPI probe does not measure. */
  hasBlindRanks: boolean;
  isUnsampled: boolean;
}

/** A function with no name of its own goes by where it is, and a line of Python by both. */
function labelOf({ name, place }: Profile['hot'][number], method: Profile['method']): string {
  if (method === 'py-spy') return name.startsWith('<') ? place : `${name} (${place})`;
  if (name.startsWith('unknown in ')) return name.slice('unknown in '.length);
  return name === '(anonymous)' && place ? place.slice(place.lastIndexOf('/') + 1) : name;
}

type Result = Pick<Node, 'state'> & Partial<Pick<Node, 'share' | 'threshold' | 'note'>>;

export class Round {
  readonly nodes: Node[] = [];
  readonly probes: Probe[] = [];
  /** The process that should be profiled now. */
  profilePid: number | undefined;
  readonly #now: Situation;
  readonly #before = new Map<string, Node>();
  readonly #tops = new Map<string, Node>();

  constructor(now: Situation) {
    this.#now = now;
    for (const node of now.before) {
      this.#before.set(node.key, node);
      if (node.parent === null) this.#tops.set(node.hypothesis, node);
    }
    const hasGpu = now.window.ofRoot.some((job) => job['gpu.cards'] !== undefined);
    const tops = HYPOTHESES.filter(({ isOfGpu }) => hasGpu || !isOfGpu).map(
      (hypothesis) => [hypothesis, this.#top(hypothesis)] as const,
    );
    // Faults come before useful work in the queue for the budget.
    for (const [hypothesis, top] of tops.toReversed()) if (top.state === 'true') this.#refine(hypothesis, top);
  }

  #top(hypothesis: Hypothesis): Node {
    const { window, hasBlindRanks, thresholds } = this.#now;
    const { shareOf, needs, needsMpiProbe } = hypothesis;
    const threshold = thresholds[hypothesis.id] ?? hypothesis.threshold;
    const place = (result: Result) => this.#place(hypothesis, window.root, null, result);
    if (hasBlindRanks && needsMpiProbe) return place({ state: 'unknown', note: RANKS_SPIN });
    const shares = window.ofRoot.map((job) => besideGpus(hypothesis, job, shareOf(job)));
    const share = sum(shares, (one) => one) / shares.length;
    // Most hypotheses have nothing at all to show of most jobs, sample after sample.
    const before = this.#tops.get(hypothesis.id);
    const isAsBefore = share === 0 && before?.share === 0 && before.state === 'false' && before.threshold === threshold;
    if (isAsBefore && shares.length === SAMPLES_TO_CONCLUDE && !needs && !this.#now.isUnsampled) {
      this.nodes.push(before);
      return before;
    }
    const bar = this.#barFor(hypothesis, window.root, threshold);
    // One odd second must not carry the mean.
    const holds = share > bar && shares.filter((one) => one > bar).length * 2 > shares.length;
    const state = shares.length < SAMPLES_TO_CONCLUDE ? 'testing' : holds ? 'true' : 'false';
    const isUntold = needs && window.ofRoot.some((job) => unmeasuredOf(job).includes(needs));
    if (isUntold && !holds) return place({ state: 'unknown', note: KERNEL_IS_SILENT });
    if (hypothesis.isOfGpu && !holds && window.ofRoot.some((job) => (job['gpu.unknownCards'] ?? 0) > 0))
      return place({ state: 'unknown', note: DRIVER_IS_SILENT });
    if (hypothesis.needsSamples && this.#now.isUnsampled && state === 'false')
      return place({ state: 'unknown', note: NO_SAMPLES });
    const note = state === 'false' && share > threshold ? ONE_ODD_SAMPLE : null;
    return place({ state, share: shares.length > 0 ? share : null, threshold, note });
  }

  #refine(hypothesis: Hypothesis, top: Node): void {
    const { window } = this.#now;
    const programs = this.#parts(hypothesis, top, window.childrenOf(top.focus));
    this.#parts(hypothesis, top, window.under(patternFocus('')));
    const calls = this.#parts(hypothesis, top, window.under(syncFocus('MPI_')));
    for (const [place, program] of programs.entries()) {
      const members = window.childrenOf(program.focus);
      const [process] = this.#parts(hypothesis, program, members);
      // Only the program that weighs most gets the finer metrics. Any one of many like processes can stand for them.
      const [pid] = this.#ranked(hypothesis, program, members).map(({ focus }) => pidOf(focus));
      if (place > 0 || pid === undefined) continue;
      const { finer } = hypothesis;
      if (finer.includes('threads') && process && (window.meanOf(process.focus, 'threads.count') ?? 0) > 1) {
        this.#probe(hypothesis, process, { kind: 'threads', pid }, window.childrenOf(process.focus));
      }
      if (finer.includes('waits') && calls.length === 0) {
        const objects = window.under(syncFocus('')).filter((focus) => !focus.startsWith(syncFocus('MPI_')));
        this.#probe(hypothesis, process ?? program, { kind: 'waits', pid }, objects);
      }
      if (finer.includes('profile')) this.#profile(hypothesis, program, pid);
    }
  }

  #ranked(hypothesis: Hypothesis, parent: Node, foci: string[]): { focus: string; share: number }[] {
    const shares = this.#now.window.shares(foci, parent.focus, hypothesis.weightOf);
    return foci.map((focus, at) => ({ focus, share: shares[at] ?? 0 })).sort((a, b) => b.share - a.share);
  }

  /** Tests the parts of a true node, and answers with the true ones, the greatest first. */
  #parts(hypothesis: Hypothesis, parent: Node, foci: string[]): Node[] {
    const shown = this.#ranked(hypothesis, parent, foci).filter(({ share }) => share >= LEAST_PART_SHOWN);
    const nodes = shown.slice(0, MOST_PARTS_SHOWN).map(({ focus, share }) => {
      const isKnown = this.#now.window.of(focus).length >= SAMPLES_TO_REFINE;
      const holds = share > this.#barFor(hypothesis, focus, PART_THRESHOLD);
      const state = !isKnown ? 'testing' : holds ? 'true' : 'false';
      return this.#place(hypothesis, focus, parent, { state, share, threshold: PART_THRESHOLD });
    });
    return nodes.filter(({ state }) => state === 'true');
  }

  /** Keeps a probe on for a true node, and tests the foci that it gives. */
  #probe(hypothesis: Hypothesis, parent: Node, probe: Probe, foci: string[]): void {
    const isOn = this.probes.some(({ kind, pid }) => kind === probe.kind && pid === probe.pid);
    const fits = () => this.probes.length < LIMITS.probes && this.#now.budget.grantCores(PREDICTED_CORES[probe.kind]);
    const isGranted = isOn || fits();
    if (isGranted && !isOn) this.probes.push(probe);
    if (foci.length > 0) return void this.#parts(hypothesis, parent, foci);
    const focus = probe.kind === 'threads' ? `${parent.focus}/threads` : '/Sync';
    const isFruitless = this.#now.atSeconds - parent.sinceSeconds > 2 * SAMPLES_TO_CONCLUDE;
    if (!isGranted) this.#place(hypothesis, focus, parent, { state: 'deferred', note: NO_ROOM });
    else if (!isFruitless) this.#place(hypothesis, focus, parent, { state: 'testing' });
  }

  #profile(hypothesis: Hypothesis, program: Node, pid: number): void {
    const { profiles, atSeconds, budget } = this.#now;
    const own = profiles.filter((profile) => profile.program === focusLabel(program.focus));
    const [latest, done] = [own.at(-1), own.findLast(({ state }) => state === 'done')];
    const { least, most } = PROFILE_LASTS_SECONDS;
    const hotSeconds = (latest?.atSeconds ?? 0) - program.sinceSeconds;
    const lasts = latest?.state === 'failed' ? most : Math.min(most, Math.max(least, hotSeconds));
    const isBusy = profiles.some(({ state }) => state === 'running');
    // One from before the node was true may be of another phase.
    const isOld = (profile: Profile) =>
      atSeconds - profile.atSeconds > lasts || (profile.state === 'done' && hotSeconds < -SAMPLES_TO_CONCLUDE);
    const isDue = !isBusy && (!latest || isOld(latest));
    const isGranted =
      isDue && (this.profilePid === pid || budget.grant(done?.costSeconds ?? PREDICTED_PROFILE_SECONDS));
    if (isGranted) this.profilePid = pid;
    const { role } = hypothesis;
    const hot = role
      ? [done?.roles?.[role] ?? []].flat()
      : (done?.hot.filter(({ name }) => name !== KERNEL_FUNCTION) ?? []);
    for (const each of hot.slice(0, MOST_PARTS_SHOWN)) {
      const { place, share } = each;
      const state = share > FUNCTION_THRESHOLD ? 'true' : 'false';
      const note = [place && `In ${place}.`, done?.note].filter(Boolean).join(' ') || null;
      const result = { state, share, threshold: FUNCTION_THRESHOLD, note } as const;
      if (share >= LEAST_PART_SHOWN)
        this.#place(hypothesis, codeFocus(labelOf(each, done?.method ?? null)), program, result);
    }
    if (done) return;
    const state: NodeState = isGranted || isBusy ? 'testing' : isDue ? 'deferred' : 'unknown';
    const note = state === 'testing' ? null : isDue ? NO_ROOM : (latest?.note ?? null);
    this.#place(hypothesis, '/Code', program, { state, note });
  }

  #keyOf(hypothesis: Hypothesis, focus: string): string {
    return `${this.#now.scope}:${hypothesis.id}:${focus}`;
  }

  #barFor(hypothesis: Hypothesis, focus: string, threshold: number): number {
    const before = this.#before.get(this.#keyOf(hypothesis, focus));
    return before?.state === 'true' && before.current ? threshold - HYSTERESIS : threshold;
  }

  #place(hypothesis: Hypothesis, focus: string, parent: Node | null, result: Result): Node {
    const { state, share = null, threshold = null, note = null } = result;
    const key = this.#keyOf(hypothesis, focus);
    const before = this.#before.get(key);
    const node: Node = {
      key,
      parent: parent?.key ?? null,
      hypothesis: hypothesis.id,
      focus,
      state,
      share,
      threshold,
      note,
      current: true,
      // Most hypotheses have nothing at all to show of most jobs.
      values: state === 'false' && share === 0 ? {} : this.#now.window.mean(focus, hypothesis.evidence),
      sinceSeconds: before?.current && before.state === state ? before.sinceSeconds : this.#now.atSeconds,
    };
    if (node.state === 'true' && (node.share ?? 1) <= (node.threshold ?? 0)) node.note ??= STAYS_TRUE;
    // Two functions may have one name.
    if (!this.nodes.some((other) => other.key === key)) this.nodes.push(node);
    return node;
  }
}
