// The worker counts that a farm's curve favours.
import type { Model, Throughput } from '@scansion/protocol';
import { type Band, Belief, type Knowledge, type Measurement } from './belief.ts';
import type { FarmLoad } from './readings.ts';

export const MAX_STEP = 4;
/** A doubling of the workers is advised if it adds this power of two to the throughput. A measured curve is trusted further. */
export const THRIFT = { predicted: 0.27, measured: 0.02 };
/** Bounds the search for a farm that claims a vast number of workers. */
const MAX_CANDIDATES = 256;
export const CHART_POINTS = 24;
/** How much tasks compute is rounded to these, so that jobs share beliefs. */
const COMPUTING_STEPS = 4;

type Appetite = Pick<FarmLoad, 'freeCores' | 'coresPerWorker'>;

export interface Measures {
  unit: Throughput['unit'];
  /** The count that the job had before any of these. */
  own: number;
  points: Measurement[];
  /** These were not measured on this workload. */
  guessed?: Measurement[];
  /** As of the latest. */
  appetite?: Appetite | undefined;
}

/** What is expected of each count, over the present one. */
export type Gains = Pick<Belief, 'counts' | 'gain' | 'gainBand'>;

export const fillingOf = ({ freeCores, coresPerWorker }: Appetite): number =>
  Math.max(1, freeCores / coresPerWorker || 1);

function knowledgeOf(load: FarmLoad, measures: Measures | undefined, limit: number): Knowledge {
  const [{ workers }, appetite] = [load, measures?.appetite ?? load];
  const most = Math.max(workers, Number.isFinite(limit) ? limit : workers * MAX_STEP);
  return {
    workers,
    most,
    filling: Math.min(most, fillingOf(appetite)),
    computing: Math.round(Math.min(1, appetite.coresPerWorker) * COMPUTING_STEPS) / COMPUTING_STEPS,
    own: measures?.own ?? workers,
    measured: measures ? [...measures.points, ...(measures.guessed ?? [])] : [{ workers, logRate: 0, error: 0.001 }],
  };
}

/** A belief takes some milliseconds to form. This one is the last that was formed from these measures. */
const formed = new WeakMap<Measures, { key: string; belief: Belief }>();

export function believe(load: FarmLoad, measures: Measures | undefined, limit: number): Belief {
  const knowledge = knowledgeOf(load, measures, limit);
  const [key, known] = [JSON.stringify(knowledge), measures && formed.get(measures)];
  const belief = known?.key === key ? known.belief : new Belief(knowledge);
  if (measures) formed.set(measures, { key, belief });
  return belief;
}

const MOST_SHARED = 300;
const shared = new Map<string, Belief>();

const scalingUpTo = (workers: number) =>
  [...new Set([1, workers])].map((count) => ({ workers: count, logRate: Math.log(count), error: 0.05 }));

/**
 * Until two counts are measured, a farm is taken to have scaled so far. Rules ask this of every farm at each sample, and the
 * free cores only scale a belief that many jobs share.
 */
export function priorGainsOf(load: FarmLoad, limit: number): Gains {
  const { filling, ...knowledge } = knowledgeOf(load, undefined, limit);
  const { workers, most, computing } = knowledge;
  const key = `${workers} ${most} ${computing}`;
  if (shared.size >= MOST_SHARED) shared.clear();
  const belief = shared.get(key) ?? new Belief({ ...knowledge, filling: most, own: 1, measured: scalingUpTo(workers) });
  shared.set(key, belief);
  const usedShareOf = (count: number) => Math.min(count, filling) / Math.min(count, most);
  const scaleOf = (count: number) => usedShareOf(count) / usedShareOf(workers);
  return {
    counts: belief.counts,
    gain: (count) => belief.gain(count) * scaleOf(count),
    gainBand: (count) => belief.gainBand(count).map((gain) => gain * scaleOf(count)) as Band,
  };
}

export function countsBetween(least: number, most: number, limit = MAX_CANDIDATES): number[] {
  const length = Math.min(most - least + 1, limit);
  return Array.from({ length }, (_, index) => Math.round(least + (index * (most - least)) / Math.max(1, length - 1)));
}

const greatestBy = (counts: readonly number[], worth: (count: number) => number) =>
  counts.reduce((best, next) => (worth(next) > worth(best) ? next : best));

/** Its counts from one to another, with both. */
const countsWithin = ({ counts }: Gains, least: number, most: number): number[] => [
  ...new Set([least, ...counts.filter((count) => count > least && count < most), most]),
];

function fastestOf(belief: Gains, measures: Measures | undefined, least: number, most: number): number {
  const thrift = (measures?.points.length ?? 0) > 1 ? THRIFT.measured : THRIFT.predicted;
  return greatestBy(countsWithin(belief, least, most), (count) => belief.gain(count) / count ** thrift);
}

/** The count with the least performance index n·T(n)². */
export function economicalOf(curve: (workers: number) => number, fastest: number): number {
  return greatestBy(countsBetween(1, fastest), (workers) => curve(workers) ** 2 / workers);
}

const rounded = (rate: number) => Number(rate.toPrecision(4));
export const pointOf = (value: number, rate: number) => ({ value, throughput: rounded(rate) });

/** The least and the most that one step may reach, within the knob's bound and free memory. */
export function reachOf({ workers, workersInMemory }: FarmLoad, limit: number): [number, number] {
  const most = Math.max(1, Math.floor(Math.min(workers * MAX_STEP, workersInMemory, limit)));
  return [Math.min(most, Math.ceil(workers / MAX_STEP)), most];
}

/** The fewest workers that come close to the best throughput within one step. */
export function bestWorkers(belief: Gains, load: FarmLoad, measures: Measures | undefined, limit: number): number {
  return fastestOf(belief, measures, ...reachOf(load, limit));
}

export const isInformative = (measures: Measures | undefined): boolean =>
  measures !== undefined && measures.points.length + (measures.guessed?.length ?? 0) > 1;

/** The whole curve, with the band that holds it 19 times in 20. */
export function chartOf(load: FarmLoad, measures: Measures, limit: number): Omit<Model, 'knob'> {
  const rate = Math.exp(measures.points[0]?.logRate ?? 0);
  const learned = isInformative(measures) ? believe(load, measures, limit) : undefined;
  const belief = learned ?? priorGainsOf(load, limit);
  const most = Math.max(1, Math.floor(Math.min(load.workersInMemory, belief.counts.at(-1) ?? 1)));
  const fastest = fastestOf(belief, measures, 1, most);
  const economical = economicalOf((count) => belief.gain(count), fastest);
  const measured = measures.points.map(({ workers, logRate }) => pointOf(workers, Math.exp(logRate)));
  const marked = [load.workers, fastest, economical, ...measured.map(({ value }) => value)];
  const shown = countsBetween(1, Math.max(...marked, Math.min(most, Math.max(4, 2 * fastest))), CHART_POINTS);
  const curve = [...new Set([...shown, ...marked])]
    .sort((a, b) => a - b)
    .map((value) => {
      const [low = 0, middle = 0, high = 0] =
        learned?.rateBand(value) ?? belief.gainBand(value).map((gain) => gain * rate);
      return { ...pointOf(value, middle), low: rounded(low), high: rounded(high) };
    });
  measured.sort((a, b) => a.value - b.value);
  return { value: load.workers, curve, measured, unit: measures.unit, fastest, economical };
}
