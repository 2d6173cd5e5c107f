// Whether the workload is another than the one that was measured.
import { isDraining, loadOf } from '../patterns/farm/readings.ts';
import { lastSeconds, type Reading, secondsOf } from '../reading.ts';
import { estimate, tailOf } from './estimate.ts';
import { compare, differs, type Estimate } from './gain.ts';

const RATE_SHIFT = 1.3;
const SURE_SHIFT = 1.1;
const CORES_SHIFT = 0.75;
const CORES_SHIFT_SHARE = 0.3;
/** In cores a worker: tasks that computed now wait, or the reverse. */
const APPETITE_SHIFT = 0.5;
const RECENT_SECONDS = 3;

/** The workload as it was seen at one setting. */
export interface Conditions {
  throughput: Estimate;
  /** Null if idle cores could not be measured. */
  freeCores: number | null;
  coresPerWorker?: number | undefined;
}

/** Whether two measures at one setting are too far apart to be of the same work. */
export function isShift(then: Estimate, now: Estimate): boolean {
  // A few readings may be alike by chance, so each takes the greater scatter of the two.
  const scatter = Math.max(...[then, now].map((one) => one.relativeVariance * secondsOf(one)));
  const widened = (one: Estimate) => [{ ...one, relativeVariance: scatter / secondsOf(one) }];
  const gain = compare(widened(then), widened(now));
  return Math.max(gain.value, 1 / gain.value) > RATE_SHIFT && differs(gain, SURE_SHIFT);
}

/** Whether the tasks or the host's other load have changed. The readings are of the setting that had these conditions. */
export function haveChanged(then: Conditions, steady: readonly Reading[]): boolean {
  const tail = tailOf(steady);
  if (tail.some(isDraining)) return false;
  const { unit } = then.throughput;
  // The last few readings show a sharp shift soonest, and the whole tail shows one through noise.
  const estimates = [lastSeconds(tail, RECENT_SECONDS), tail].flatMap((readings) => estimate(readings, unit) ?? []);
  if (estimates.some((now) => isShift(then.throughput, now))) return true;
  const load = estimates.length > 0 && loadOf(tail);
  if (!load || then.freeCores === null) return false;
  if (Math.abs(load.coresPerWorker - (then.coresPerWorker ?? load.coresPerWorker)) > APPETITE_SHIFT) return true;
  return Math.abs(load.freeCores - then.freeCores) > Math.max(CORES_SHIFT, CORES_SHIFT_SHARE * then.freeCores);
}
