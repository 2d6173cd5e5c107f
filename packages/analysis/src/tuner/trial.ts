// Did a change help? A gain is reported only when it was measured on the same work, before and after.
import { type Action, format, formatSeconds, type Outcome, type Throughput } from '@scansion/protocol';
import { AUTO } from '../inputs.ts';
import { WORKERS_KNOB } from '../knob-names.ts';
import { countsTasks, isThinning, tasksIn } from '../patterns/farm/readings.ts';
import type { Reading } from '../reading.ts';
import type { StarterAnalysis } from '../starter-analysis.ts';
import { sum } from '../sum.ts';
import { type Arm, type Change, openArm, readingsAfter } from './arm.ts';
import { accountsFor, gainFromDrift } from './drift.ts';
import { estimate, glimpse, hasFarm } from './estimate.ts';
import { compare, decide, type Estimate, type Gain } from './gain.ts';
import { type Side, teach } from './lesson.ts';

const LIMIT_SECONDS = 20;
const LIMIT_TASK_TIMES = 10;
/** How far a gain may pass the ratio of the worker counts before it is put down to a change in the work. */
const PLAUSIBLE_EXCESS = 1.5;
/** A gain surely under this needs no second look, and each further second of it is lost work. */
const PLAIN_HARM = 0.8;
const AMPLE = { readings: 6, tasks: 30 };
const UNITS = ['tasks/s', 'bytes/s', 'cores'] as const;
const BY_CORES = 'The job shows no other progress, so this is the CPU time that it got. Spinning would count too.';

const UNMEASURED = { measuredGain: null, interval: null, before: null, after: null };

export function inconclusive(note: string, before: Throughput | null = null): Outcome {
  return { ...UNMEASURED, verdict: 'inconclusive', before, note };
}

function total(estimates: readonly Estimate[]): Throughput | null {
  const [first] = estimates;
  if (!first) return null;
  const fromSeconds = Math.min(...estimates.map((one) => one.fromSeconds));
  const toSeconds = Math.max(...estimates.map((one) => one.toSeconds));
  return { value: sum(estimates, (one) => one.value), unit: first.unit, fromSeconds, toSeconds };
}

/** The baselines in the first of these units that every arm has. */
function baselinesOf(arms: readonly Arm[], units: readonly Throughput['unit'][]): Estimate[] {
  const choices = units.map((unit) => arms.flatMap((arm) => arm.baselines.filter((one) => one.unit === unit)));
  return choices.find((baselines) => baselines.length === arms.length) ?? [];
}

const reaching = ({ knob, to }: Change) => `Waiting for ${knob} to reach ${to}.`;

export function openTrial(change: Change, starters: readonly StarterAnalysis[]): { arms: Arm[]; outcome: Outcome } {
  const refuse = (note: string) => ({ arms: [], outcome: inconclusive(note) });
  if (starters.some(({ state }) => state.paused)) return refuse('The job was paused, so no gain can be measured.');
  if (starters.some(({ draining }) => draining)) return refuse('The farm had already run out of input.');
  const arms = starters.flatMap((starter) => openArm(starter, change) ?? []);
  const before = arms.length === starters.length ? total(baselinesOf(arms, UNITS)) : null;
  if (!before && starters.every(({ state }) => !state.pattern)) {
    return refuse(
      'The job has no tasks or "progress" counter, and moved too few bytes before the change to compare with.',
    );
  }
  if (!before) return refuse('Too little work was measured before the change to compare with.');
  return { arms, outcome: { ...UNMEASURED, verdict: 'pending', before, note: reaching(change) } };
}

/** More workers cannot gain more than their ratio, nor fewer lose more. */
function isImplausible({ knob, from, to }: Change, { interval: [low, high] }: Gain): boolean {
  if (knob !== WORKERS_KNOB) return false;
  const ratio = Number(to) / Number(from);
  return ratio > 1 ? low > ratio * PLAUSIBLE_EXCESS : high < ratio / PLAUSIBLE_EXCESS;
}

/** The tuner's next step waits on its trial, and more readings cannot make up for a short baseline. */
function hasSeenEnough({ who, undoes, predictedGain }: Action, gain: Gain, stretches: readonly Reading[][]): boolean {
  if (who !== AUTO) return false;
  const isRefuted = gain.interval[1] * PLAUSIBLE_EXCESS < (predictedGain ?? 0);
  const isAmple = (readings: Reading[]) => readings.length >= AMPLE.readings && sum(readings, tasksIn) >= AMPLE.tasks;
  return undoes !== null || isRefuted || stretches.every(isAmple);
}

/** The throughput after the change on each starter, or on fewer if it is too soon to say. */
function measure(stretches: readonly Reading[][], before: readonly Estimate[], mustEnd: boolean): Estimate[] {
  const each = (read: (readings: Reading[], old: Estimate) => Estimate | undefined) =>
    before.flatMap((old, index) => read(stretches[index] ?? [], old) ?? []);
  const full = each((readings, { unit }) => estimate(readings, unit));
  if (full.length === before.length) return full;
  const early = each(glimpse);
  return early.length === before.length && (mustEnd || compare(before, early).interval[1] < PLAIN_HARM) ? early : full;
}

/** The outcome so far, which is a verdict if the trial `mustEnd`. A verdict also teaches each starter what failed. */
export function judge(action: Action, sides: readonly Side[], atSeconds: number, mustEnd = false): Outcome {
  const arms = sides.map(({ arm }) => arm);
  const limitSeconds = Math.max(LIMIT_SECONDS, ...arms.map((arm) => LIMIT_TASK_TIMES * arm.taskSeconds));
  const isLastLook = mustEnd || atSeconds - action.atSeconds >= limitSeconds;
  const wait = (note: string, shortfall: string): Outcome =>
    isLastLook
      ? inconclusive(
          `After ${formatSeconds(mustEnd ? Math.round(atSeconds - action.atSeconds) : limitSeconds)}, ${shortfall}.`,
          action.before,
        )
      : { ...UNMEASURED, verdict: 'pending', before: action.before, note };

  if (arms.some((arm) => arm.reachedSeconds === null)) {
    return wait(reaching(action), `${action.knob} had not reached ${action.to}`);
  }
  if (arms.some((arm) => arm.settledSeconds === null)) {
    return wait('Waiting for tasks that began before the change.', 'tasks from before the change were still running');
  }
  const stretches = sides.map(({ arm, starter }) => readingsAfter(arm, starter));
  const before = baselinesOf(
    arms,
    stretches.flat().every((one) => countsTasks(one) || !hasFarm(one)) ? UNITS : UNITS.slice(1),
  );
  const after = measure(stretches, before, mustEnd);
  const mayBeEnding = !isLastLook && stretches.some((readings) => readings.slice(-1).some(isThinning));
  const measuring = 'Measuring the new throughput.';
  if (after.length < arms.length || mayBeEnding) return wait(measuring, 'too little work had finished to measure');

  const gain = compare(before, after);
  const isFinal = isLastLook || hasSeenEnough(action, gain, stretches);
  const verdict = decide(gain, isFinal);
  const [low, high] = gain.interval.map((bound) => format(bound, 'gain'));
  const vagueness = `throughput varied too much to tell: the gain could be anywhere from ${low} to ${high}`;
  if (verdict === 'pending' || (verdict === 'inconclusive' && action.who !== AUTO)) return wait(measuring, vagueness);
  if (isImplausible(action, gain)) {
    return inconclusive(
      'Throughput moved more than the change can explain, so the work itself changed.',
      action.before,
    );
  }
  const [old, now] = [total(before), total(after)];
  const fromDrift = (arm: Arm, at: number) =>
    old && now ? gainFromDrift(arm.drift ?? 0, old, now, stretches[at] ?? []) : 1;
  const expected = sum(arms.map(fromDrift), (one) => one) / arms.length;
  if (verdict !== 'no-change' && accountsFor(expected, gain)) {
    if (!isFinal) return wait(measuring, vagueness);
    const way = expected > 1 ? 'rising' : 'falling';
    return inconclusive(`Throughput was already ${way} fast enough to explain the difference.`, action.before);
  }
  // Even a rough measure tells the tuner more than its prediction did.
  sides.forEach((side, index) => {
    const [ownOld, ownNow] = [before[index], after[index]];
    if (ownOld && ownNow) teach(side, { ...action, verdict, measuredGain: gain.value }, ownOld, ownNow);
  });
  if (verdict === 'inconclusive') return { ...inconclusive(`The ${vagueness}.`, old), after: now };
  const { value: measuredGain, interval } = gain;
  return { verdict, measuredGain, interval, before: old, after: now, note: now?.unit === 'cores' ? BY_CORES : null };
}
