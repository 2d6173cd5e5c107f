// Work that grows steadily heavier or lighter would pass for the effect of a change.
import type { Throughput } from '@scansion/protocol';
import type { Reading } from '../reading.ts';
import { sum } from '../sum.ts';
import { hasFarm, plainRateOf } from './estimate.ts';
import type { Gain } from './gain.ts';

const MIN_READINGS = 5;
/** One step fits a line by at most about 0.76, and is a new phase rather than a drift. */
const LEAST_FIT = 0.85;

function rateOf(reading: Reading, unit: Throughput['unit']): number | undefined {
  const { 'farm.busyWorkers': busy = 0, 'farm.taskSeconds': taskSeconds } = reading.values;
  return unit === 'tasks/s' && hasFarm(reading) ? taskSeconds && busy / taskSeconds : plainRateOf(reading, unit);
}

/** The line through the logarithm of throughput against time. Undefined for too few readings. */
function lineOf(readings: readonly Reading[], unit: Throughput['unit']) {
  const points = readings.flatMap((reading) => {
    const rate = rateOf(reading, unit);
    return rate ? [{ x: reading.toSeconds, y: Math.log(rate) }] : [];
  });
  if (points.length < MIN_READINGS) return undefined;
  const mean = { x: sum(points, ({ x }) => x) / points.length, y: sum(points, ({ y }) => y) / points.length };
  const moment = (a: 'x' | 'y', b: 'x' | 'y') => sum(points, (point) => (point[a] - mean[a]) * (point[b] - mean[b]));
  return {
    slope: moment('x', 'y') / moment('x', 'x'),
    fit: moment('x', 'y') ** 2 / moment('x', 'x') / moment('y', 'y'),
  };
}

/** The change in the logarithm of throughput each second. Zero unless the readings lie close to a line. */
export function driftOf(readings: readonly Reading[], unit: Throughput['unit']): number {
  const line = lineOf(readings, unit);
  return line && line.fit >= LEAST_FIT ? line.slope : 0;
}

/**
 * The gain that a drift would give by itself. It counts up to the change, and from there on only as far as the later
 * readings bear it out: a job or a host that was warming up soon levels off.
 */
export function gainFromDrift(drift: number, before: Throughput, after: Throughput, later: readonly Reading[]): number {
  const slope = lineOf(later, after.unit)?.slope ?? drift;
  const share = drift && Math.min(Math.max(slope / drift, 0), 1);
  const untilChangeSeconds = (before.toSeconds - before.fromSeconds) / 2;
  const sinceChangeSeconds = (after.fromSeconds + after.toSeconds) / 2 - before.toSeconds;
  return Math.exp(drift * (untilChangeSeconds + share * sinceChangeSeconds));
}

/** Whether the gain that was expected anyway could account for the measured gain or loss. */
export function accountsFor(expected: number, { value, interval }: Gain): boolean {
  return value > 1 ? expected > 1 && expected >= interval[0] : expected < 1 && expected <= interval[1];
}
