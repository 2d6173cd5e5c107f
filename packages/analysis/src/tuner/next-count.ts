// The count of workers to try next: the one with the best prospects that the rules allow.

import { type Action, format, formatCount, formatSeconds } from '@scansion/protocol';
import { WORKERS_KNOB } from '../knob-names.ts';
import type { Belief } from '../patterns/farm/belief.ts';
import { farm } from '../patterns/farm/index.ts';
import { fillingOf, type Measures, reachOf } from '../patterns/farm/model.ts';
import { countsTasks, type FarmLoad, meanTaskSeconds } from '../patterns/farm/readings.ts';
import { meanOf, secondsOf } from '../reading.ts';
import type { StarterAnalysis } from '../starter-analysis.ts';
import { countKnobOf, limitOf } from '../starter-state.ts';
import { tailOf } from './estimate.ts';
import { presentOf, YOUNG_SECONDS } from './experience.ts';
import { askRules } from './permission.ts';
import { prospectsOf } from './prospects.ts';

/** A job whose end is unknown is expected to last as long again, within these bounds. */
const LEFT_SECONDS = { least: 80, most: 3600 };
/** Past the count that fills the cores, more workers only take them from other programs. */
const BEYOND_FILLING = 1.3;
/** A trial loses a sample to the change, waits this many task times, and measures until its error is this. */
const TRIAL = { taskTimes: 2, error: 0.17 };
/** Tasks longer than this are judged by their bytes, and not waited for. */
const LONGEST_TASK_SECONDS = 4;
/** Fewer workers load nothing, so a step down may be longer than one up. */
const MOST_SHRINK = 8;
/** A count is left once it is measured this well, or for long, or another is all but surely this much better. */
const SURE = { error: 0.25, taskTimes: 5, share: 0.1, gain: 1.1 };
const LEAST_ERROR = 0.03;
const HOPED_SHARE = 0.98;
/** A farm with free workers waits for its input, and its count says nothing of the curve. */
const BUSY_SHARE = 0.85;

export interface Step {
  to: number;
  why: string;
  /** Null for a count that the job has had. */
  rule: string | null;
}

function leftSecondsOf({ history: { window }, state }: StarterAnalysis): number {
  const { 'farm.totalTasks': total = Infinity, 'farm.doneTasks': done = 0 } = window.at(-1)?.values ?? {};
  const known = (total - done) / (meanOf(window, 'farm.tasksPerSecond') ?? 0);
  const seconds = Number.isFinite(known)
    ? known
    : Math.max(LEFT_SECONDS.least, state.experience?.points.at(-1)?.throughput.toSeconds ?? 0);
  // Rounded, so that the answer holds from one sample to the next.
  return Math.min(LEFT_SECONDS.most, 2 ** (Math.round(2 * Math.log2(seconds)) / 2));
}

/** Where none has finished yet, they take at least as long as they have been watched. */
function taskSecondsOf({ history: { steady } }: StarterAnalysis): number {
  const [first, last] = [steady[0], steady.at(-1)];
  if (!first || !last || !countsTasks(last)) return 0;
  return meanTaskSeconds(tailOf(steady)) ?? Math.min(LONGEST_TASK_SECONDS, last.toSeconds - first.fromSeconds);
}

const remembered = new WeakMap<Belief, { key: string; counts: number[] }>();

function rankCounts(starter: StarterAnalysis, load: FarmLoad, belief: Belief, { points }: Measures): number[] {
  const { state } = starter;
  const { workers } = load;
  const present = presentOf(state.experience, state.turnedSeconds);
  if (!present) return [];
  const known = points.map((point) => point.workers);
  const { value, unit, relativeVariance } = present.throughput;
  const taskSeconds = unit === 'tasks/s' ? workers / value : Math.round(taskSecondsOf(starter));
  const seconds = secondsOf(present.throughput);
  const isVague = (points.find((point) => point.workers === workers)?.error ?? 0) > SURE.error;
  const isYoung = seconds < Math.max(YOUNG_SECONDS, SURE.taskTimes * taskSeconds);
  if (isVague && isYoung && !present.isRough && !known.some((count) => belief.gainAt(count, SURE.share) > SURE.gain))
    return [];

  const limit = Math.floor(Math.min(limitOf(state, WORKERS_KNOB), load.workersInMemory));
  const most = Math.min(limit, Math.max(...known, Math.floor(BEYOND_FILLING * fillingOf(load))));
  const [min, [, reach]] = [countKnobOf(state, WORKERS_KNOB)?.min ?? 1, reachOf(load, most)];
  const isInReach = (count: number) => known.includes(count) || (count >= workers / MOST_SHRINK && count <= reach);
  const scatter = relativeVariance * seconds;
  const measuringSeconds = Math.min(YOUNG_SECONDS, Math.max(1, scatter / TRIAL.error ** 2));
  const outlook = {
    workers,
    candidates: belief.counts.filter((count) => count >= min && count <= most && isInReach(count)),
    most,
    measured: known,
    leftSeconds: leftSecondsOf(starter),
    error: Math.max(LEAST_ERROR, Math.sqrt(scatter / measuringSeconds)),
    trialSeconds: (gain: number, count: number) =>
      1 + measuringSeconds + (TRIAL.taskTimes * taskSeconds * count) / workers / gain,
  };
  const key = JSON.stringify([outlook, taskSeconds]);
  if (remembered.get(belief)?.key !== key) remembered.set(belief, { key, counts: prospectsOf(belief, outlook) });
  return remembered.get(belief)?.counts ?? [];
}

function explain(
  { state, firing }: StarterAnalysis,
  belief: Belief,
  from: number,
  { to, rule }: Omit<Step, 'why'>,
): string {
  const [low, , high] = belief.gainBand(to).map((gain) => format(gain, 'gain'));
  const expected = `${low} to ${high} as fast as ${from}`;
  const seen = state.experience?.points.findLast(({ workers }) => workers === to)?.throughput;
  if (seen) {
    const ago = formatSeconds(Math.round(state.atSeconds - seen.toSeconds));
    return `${formatCount(to, 'worker')} gave ${format(seen.value, seen.unit)} ${ago} ago, and should be ${expected}.`;
  }
  const cause = firing.find((one) => one.rule.id === rule)?.state.diagnosis.summary ?? '';
  return `${cause} Trying ${formatCount(to, 'worker')}, which may be ${expected}.`.trim();
}

/** Undefined while the present count is being measured, and once nothing else is worth a try. */
export function nextCount(starter: StarterAnalysis, actions: readonly Action[]): Step | undefined {
  const { load, measures, belief: believe } = starter.model.of(farm);
  const belief = measures && believe();
  if (!load || !measures || !belief || starter.draining || starter.state.paused) return undefined;
  const known = measures.points.map(({ workers }) => workers);
  const ranked = rankCounts(starter, load, belief, measures);
  if (ranked.length === 0) return undefined;
  const ask = askRules(starter, actions);
  const isBusy = (meanOf(starter.history.window, 'farm.busyWorkers') ?? 0) > BUSY_SHARE * load.workers;
  for (const count of ranked) {
    // Going back to a count that was no slower needs nobody's leave.
    const isWayBack = known.includes(count) && belief.gain(count) >= (count < load.workers ? 0.97 : 1);
    const allowed = isWayBack || !isBusy ? undefined : ask(count, belief.gainAt(count, HOPED_SHARE), known.length + 1);
    const isUseful = allowed && (allowed.to === count || (!known.includes(allowed.to) && allowed.to >= 1));
    const step = isWayBack ? { to: count, rule: null } : isUseful && { to: allowed.to, rule: allowed.rule.id };
    if (step) return { ...step, why: explain(starter, belief, load.workers, step) };
  }
  return undefined;
}
