// Work that grows steadily heavier or lighter would pass for the effect of a change.
import type { Throughput } from '@scansion/protocol';
import { type Reading, sum } from '../history.ts';
import { hasFarm, plainRateOf } from './estimate.ts';
import type { Gain } from './gain.ts';

const MIN_READINGS = 5;
/** One step fits a line by at most about 0.76, and is a new phase rather than a drift. */
const LEAST_FIT = 0.85;

function rateOf(reading: Reading, unit: Throughput['unit']): number | undefined {
  const { 'farm.busyWorkers': busy = 0, 'farm.taskSeconds': taskSeconds } = reading.values;
  return unit === 'tasks/s' && hasFarm(reading) ? taskSeconds && busy / taskSeconds : plainRateOf(reading, unit);
}

/** The change in the logarithm of throughput each second. Zero unless the readings lie close to a line. */
export function driftOf(readings: readonly Reading[], unit: Throughput['unit']): number {
  const points = readings.flatMap((reading) => {
    const rate = rateOf(reading, unit);
    return rate ? [{ x: reading.toSeconds, y: Math.log(rate) }] : [];
  });
  if (points.length < MIN_READINGS) return 0;
  const mean = { x: sum(points, ({ x }) => x) / points.length, y: sum(points, ({ y }) => y) / points.length };
  const moment = (a: 'x' | 'y', b: 'x' | 'y') => sum(points, (point) => (point[a] - mean[a]) * (point[b] - mean[b]));
  const fit = moment('x', 'y') ** 2 / moment('x', 'x') / moment('y', 'y');
  return fit >= LEAST_FIT ? moment('x', 'y') / moment('x', 'x') : 0;
}

/** Whether the drift, carried on from one stretch to the other, could account for the gain or the loss. */
export function isDueToDrift({ value, interval }: Gain, drift: number, before: Throughput, after: Throughput): boolean {
  const seconds = (after.fromSeconds + after.toSeconds - before.fromSeconds - before.toSeconds) / 2;
  const expected = Math.exp(drift * seconds);
  return value > 1 ? expected > 1 && expected >= interval[0] : expected < 1 && expected <= interval[1];
}
