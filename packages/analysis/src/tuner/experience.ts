// The throughput that one farm has had at each count of workers. It is forgotten when the workload shifts.
import type { History } from '../history.ts';
import type { Measurement } from '../patterns/farm/belief.ts';
import type { Measures } from '../patterns/farm/model.ts';
import { countsTasks, isDraining, isThinning, loadOf, meanTaskSeconds, tasksIn } from '../patterns/farm/readings.ts';
import { generationOf, meanOf, type Reading, secondsOf } from '../reading.ts';
import { median } from '../statistics.ts';
import { sum } from '../sum.ts';
import { baseline, glimpse, settledOf } from './estimate.ts';
import type { Estimate } from './gain.ts';
import { type Conditions, haveChanged, isShift } from './shift.ts';

const MOST_POINTS = 16;
const AGAIN = { leastSeconds: 4, ageShare: 0.1, mostSeconds: 60 };
/** A count is measured anew at each sample for this long, and then ever more seldom. */
export const YOUNG_SECONDS = 8;
/** A variance from a few readings is more often too small than too large. */
const CAUTION = 2;
/** Even a quiet machine drifts this much from one stretch to the next. */
const LEAST_ERROR = 0.02;
/**
 * A count is old once it was measured this share of the workload's age ago. Had fewer workers become faster, the present
 * count would show it, so only higher ones are.
 */
const OLD = { leastSeconds: 15, ageShare: 0.45, mostSeconds: 300 };
/** The host's speed wanders by this much, in about this time. */
const WANDER = { error: 0.04, seconds: 30 };
/** The error of a throughput that is only known to be under some figure. */
const ROUGH_ERROR = 0.3;
const LONE_ERROR = 0.3;
const PLAIN_HARM = 0.7;

interface Point extends Conditions {
  workers: number;
  /** Where `throughput` is in tasks, for the case that they cannot be counted at another count. */
  byBytes?: Estimate | undefined;
  /** Tasks were so slow to finish that `throughput` is only a guess. */
  isRough?: true;
}

export interface Experience {
  generation: number;
  /** The oldest first. */
  points: Point[];
  own?: number;
  sinceSeconds?: number;
  /** What one worker gave at best before the workload shifted. Most shifts are in what many can give. */
  lone?: Pick<Estimate, 'value' | 'unit'> | undefined;
}

/** Even if every task under way were to finish now, the farm would be far slower than it was. */
function collapseOf(steady: readonly Reading[], { throughput: before }: Point): Estimate | undefined {
  const [first, last] = [steady[0], steady.at(-1)];
  if (!first || !last || before.unit !== 'tasks/s' || !steady.every(countsTasks)) return undefined;
  const [tasks, busy, seconds] = [
    sum(steady, tasksIn),
    meanOf(steady, 'farm.busyWorkers') ?? 0,
    sum(steady, secondsOf),
  ];
  if ((tasks + busy) / seconds > PLAIN_HARM * before.value || busy > (last.values['farm.workers'] ?? 0) + 0.1)
    return undefined;
  const times = { fromSeconds: first.fromSeconds, toSeconds: last.toSeconds };
  return {
    ...times,
    unit: before.unit,
    value: (tasks + busy / 2) / seconds,
    relativeVariance: ROUGH_ERROR ** 2,
    freedom: 30,
  };
}

/** Of the present count. `before` is the point of the count before it, whose scatter a few readings borrow. */
function measure(
  steady: readonly Reading[],
  settled: readonly Reading[],
  before: Point | undefined,
): Point | undefined {
  const workers = steady.at(-1)?.values['farm.workers'];
  if (!workers || steady.slice(-1).some((one) => isDraining(one) || isThinning(one))) return undefined;
  const read = (unit: Estimate['unit']) => {
    const lender = [before?.throughput, before?.byBytes].find((one) => one?.unit === unit);
    return baseline(settled, unit) ?? (lender && !before?.isRough ? glimpse(settled, lender) : undefined);
  };
  const [byTasks, byBytes] = [read('tasks/s'), read('bytes/s')];
  const awaitsTasks = before?.throughput.unit === 'tasks/s' && steady.every(countsTasks);
  const load = loadOf(settled);
  const conditions = { workers, freeCores: load?.freeCores ?? null, coresPerWorker: load?.coresPerWorker };
  if (byTasks) return { ...conditions, throughput: byTasks, byBytes };
  if (byBytes && !awaitsTasks) return { ...conditions, throughput: byBytes };
  const collapse = before && collapseOf(steady, before);
  return collapse && { ...conditions, throughput: collapse, isRough: true };
}

/** Undefined until the present count has been measured since the last turn of a knob. */
export function presentOf(experience: Experience | null, turnedSeconds: number): Point | undefined {
  const last = experience?.points.at(-1);
  return last && last.throughput.toSeconds > turnedSeconds ? last : undefined;
}

/** Takes in the latest reading. */
export function follow(
  known: Experience | null,
  history: History,
  turnedSeconds: number,
): Experience | null | 'shifted' {
  const { steady, latest } = history;
  const generation = generationOf(latest);
  if (known && known.generation !== generation) return 'shifted';
  const [all, present] = [known?.points ?? [], presentOf(known, turnedSeconds)];
  const earlier = present ? all.slice(0, -1) : all;
  const settled = settledOf(steady, turnedSeconds, meanTaskSeconds(steady) ?? 0);
  const atSeconds = latest?.toSeconds ?? 0;
  const isYoung = atSeconds - turnedSeconds < YOUNG_SECONDS;
  const then = (isYoung ? earlier : all).findLast(({ workers }) => workers === latest?.values['farm.workers']);
  if (then && !then.isRough && haveChanged(then, settled)) return 'shifted';
  const againSeconds = Math.min(
    AGAIN.mostSeconds,
    Math.max(AGAIN.leastSeconds, AGAIN.ageShare * (atSeconds - turnedSeconds)),
  );
  if (present && !isYoung && !present.isRough && atSeconds - present.throughput.toSeconds < againSeconds) return known;
  const point = measure(
    steady,
    settled,
    earlier.findLast(({ isRough }) => !isRough),
  );
  if (!point) return known;
  if (
    then &&
    !then.isRough &&
    then.throughput.unit === point.throughput.unit &&
    isShift(then.throughput, point.throughput)
  )
    return 'shifted';
  const first = { own: point.workers, sinceSeconds: point.throughput.fromSeconds };
  return { ...first, ...known, generation, points: [...earlier, point].slice(-MOST_POINTS) };
}

/** What is left of it once the workload has shifted. */
export function afterShift({ generation, points }: Experience, history: History): Experience | null {
  const rates = points.map(({ workers, throughput: { value, unit } }) => ({ value: value / workers, unit }));
  const [lone] = rates.sort((a, b) => b.value - a.value);
  return generation === generationOf(history.latest) ? { generation, points: [], own: 1, lone } : null;
}

/** A count that could not be measured is taken to be no better than the one before it. */
export function withUnmeasured(known: Experience, workers: number, atSeconds: number): Experience {
  const last = known.points.at(-1);
  if (!last) return known;
  const rough = (one: Estimate) => ({
    ...one,
    value: PLAIN_HARM * one.value,
    relativeVariance: LEAST_ERROR,
    toSeconds: atSeconds,
  });
  const point: Point = {
    ...last,
    workers,
    throughput: rough(last.throughput),
    byBytes: last.byBytes && rough(last.byBytes),
    isRough: true,
  };
  return { ...known, points: [...known.points, point].slice(-MOST_POINTS) };
}

/** One for each count, as sure as its readings and its age allow. */
function weigh(experience: Experience, last: Point): Measures {
  const { points, own = last.workers, sinceSeconds = 0 } = experience;
  const unit = points.every(({ throughput }) => throughput.unit === 'tasks/s') ? 'tasks/s' : 'bytes/s';
  const nowSeconds = last.throughput.toSeconds;
  const oldSeconds = Math.min(OLD.mostSeconds, Math.max(OLD.leastSeconds, OLD.ageShare * (nowSeconds - sinceSeconds)));
  // Tasks that differ much make every count's measure uncertain, also one whose few tasks happened to be alike.
  const workOf = (one: Estimate) => one.value * secondsOf(one);
  const sure = points.flatMap(({ throughput, isRough }) => (throughput.unit === unit && !isRough ? throughput : []));
  const scatter = median(sure.map((one) => one.relativeVariance * workOf(one))) || 0;
  const byCount = new Map<number, Measurement>();
  for (const { workers, throughput, byBytes } of points) {
    const one = throughput.unit === unit ? throughput : byBytes;
    if (!one) continue;
    const ageSeconds = nowSeconds - one.toSeconds;
    const wandered = WANDER.error ** 2 * Math.min(1, ageSeconds / WANDER.seconds);
    const variance = Math.max(one.relativeVariance, scatter / workOf(one)) * CAUTION + LEAST_ERROR ** 2 + wandered;
    const earlier = byCount.get(workers);
    const { logRate = 0, error = Infinity } = earlier?.isOld ? {} : (earlier ?? {});
    const weight = 1 / (1 + variance / error ** 2);
    byCount.set(workers, {
      workers,
      logRate: logRate + weight * (Math.log(one.value) - logRate),
      error: Math.sqrt(weight * variance),
      isOld: workers > last.workers && ageSeconds > oldSeconds,
    });
  }
  const lone = experience.lone?.unit === unit && !byCount.has(1) ? experience.lone.value : undefined;
  const guessed = lone ? [{ workers: 1, logRate: Math.log(lone), error: LONE_ERROR }] : [];
  const { freeCores, coresPerWorker } = last;
  const appetite = freeCores !== null && coresPerWorker !== undefined ? { freeCores, coresPerWorker } : undefined;
  return { unit, own, points: [...byCount.values()], guessed, appetite };
}

const weighed = new WeakMap<Experience, Measures>();

export function measuresOf(experience: Experience | null): Measures | undefined {
  const last = experience?.points.at(-1);
  if (experience && last && !weighed.has(experience)) weighed.set(experience, weigh(experience, last));
  return experience ? weighed.get(experience) : undefined;
}
