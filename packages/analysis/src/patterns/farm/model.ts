// The worker counts that a farm's curve favours.
import type { Model, Throughput } from '@scansion/protocol';
import { type Curve, curveOf, type MeasuredPoint } from './curve.ts';
import type { FarmLoad } from './readings.ts';

export const MAX_STEP = 4;
/** A curve that rests on measured counts is trusted further. */
const CLOSE_TO_BEST = { predicted: 0.95, measured: 0.99 };
/** A worker that adds less than this share of an average worker's throughput is within the noise of idle readings. */
const WORTH_A_WORKER = 0.25;
/** Bounds the search for a farm that claims a vast number of workers. */
const MAX_CANDIDATES = 256;
export const CHART_POINTS = 24;

export function countsBetween(least: number, most: number, limit = MAX_CANDIDATES): number[] {
  const length = Math.min(most - least + 1, limit);
  return Array.from({ length }, (_, index) => Math.round(least + (index * (most - least)) / Math.max(1, length - 1)));
}

function fastestOf(curve: Curve, measured: readonly MeasuredPoint[], least: number, most: number): number {
  const isWorthIt = (workers: number) =>
    workers === 1 || curve(workers) / curve(workers - 1) - 1 >= WORTH_A_WORKER / (workers - 1);
  const counts = countsBetween(least, most);
  const top = Math.max(...counts.map(curve));
  if (curve(most) >= top && isWorthIt(most)) return most;
  const enough = top * (measured.length > 1 ? CLOSE_TO_BEST.measured : CLOSE_TO_BEST.predicted);
  const best = counts.find((workers) => curve(workers) >= enough) ?? most;
  const isKnown = measured.length > 2 || measured.some(({ workers }) => workers === best);
  return isKnown || best === least || isWorthIt(best) ? best : best - 1;
}

/** The count with the least performance index n·T(n)². */
export function economicalOf(curve: Curve, fastest: number): number {
  const thrift = (workers: number) => curve(workers) ** 2 / workers;
  return countsBetween(1, fastest).reduce((best, next) => (thrift(next) > thrift(best) ? next : best));
}

export const pointOf = (value: number, rate: number) => ({ value, throughput: Number(rate.toPrecision(4)) });

export function predictGain(load: FarmLoad, measured: readonly MeasuredPoint[], workers: number): number {
  const curve = curveOf(load, measured);
  return curve(workers) / curve(load.workers);
}

/** The fewest workers that come close to the best throughput within one step, the knob's bound and free memory. */
export function bestWorkers(load: FarmLoad, measured: readonly MeasuredPoint[], maxWorkers: number): number {
  const most = Math.max(1, Math.floor(Math.min(load.workers * MAX_STEP, load.workersInMemory, maxWorkers)));
  return fastestOf(curveOf(load, measured), measured, Math.min(most, Math.ceil(load.workers / MAX_STEP)), most);
}

/** The whole curve, for a chart. `measured` has at least one point, which gives it its scale. */
export function chartOf(
  load: FarmLoad,
  measured: readonly MeasuredPoint[],
  maxWorkers: number,
  unit: Throughput['unit'],
): Omit<Model, 'knob'> {
  const curve = curveOf(load, measured);
  const bound = Number.isFinite(maxWorkers) ? maxWorkers : load.workers * MAX_STEP;
  const most = Math.max(1, Math.floor(Math.min(load.workersInMemory, bound)));
  const fastest = fastestOf(curve, measured, 1, most);
  const economical = economicalOf(curve, fastest);
  const marked = [load.workers, fastest, economical, ...measured.map(({ workers }) => workers)];
  const shown = countsBetween(1, Math.max(...marked, Math.min(most, Math.max(4, 2 * fastest))), CHART_POINTS);
  return {
    value: load.workers,
    curve: [...new Set([...shown, ...marked])].sort((a, b) => a - b).map((value) => pointOf(value, curve(value))),
    measured: measured.map(({ workers, rate }) => pointOf(workers, rate)).sort((a, b) => a.value - b.value),
    unit,
    fastest,
    economical,
  };
}
