// What trials have measured of one farm. It overrides the model, and is forgotten when the workload shifts.
import type { KnobValue } from '@scansion/protocol';
import type { History } from '../history.ts';
import type { MeasuredPoint } from '../patterns/farm/curve.ts';
import { isDraining, loadOf } from '../patterns/farm/readings.ts';
import { generationOf, lastSeconds } from '../reading.ts';
import { baseline, estimate, tailOf } from './estimate.ts';
import { compare, differs, type Estimate } from './gain.ts';

const MAX_POINTS = 16;
const RATE_SHIFT = 1.4;
const SURE_SHIFT = 1.1;
const CORES_SHIFT = 0.75;
const CORES_SHIFT_SHARE = 0.3;
/** In cores a worker: tasks that computed now wait, or the reverse. */
const APPETITE_SHIFT = 0.5;
const RECENT_SECONDS = 3;

/** The workload as a trial saw it at one setting. */
interface Conditions {
  throughput: Estimate;
  /** Null if idle cores could not be measured. */
  freeCores: number | null;
  coresPerWorker?: number | undefined;
}

interface Point extends Conditions {
  workers: number;
}

export interface Experience {
  generation: number;
  points: Point[];
}

/** A change that hurt, or growth that gained nothing, with the conditions before it. */
export interface Setback extends Conditions {
  action: number;
  generation: number;
  knob: string;
  from: KnobValue;
  to: KnobValue;
}

/** Whether two measures at one setting are too far apart to be of the same work. */
function isShift(then: Estimate, now: Estimate): boolean {
  const gain = compare([then], [now]);
  return Math.max(gain.value, 1 / gain.value) > RATE_SHIFT && differs(gain, SURE_SHIFT);
}

export function learn(known: Experience | null, generation: number, fresh: [Point, Point]): Experience {
  const unit = fresh[0].throughput.unit;
  const old = (known?.generation === generation ? known.points : []).filter((point) => point.throughput.unit === unit);
  const belies = (now: Point) =>
    old.some((then) => then.workers === now.workers && isShift(then.throughput, now.throughput));
  // The workload shifted while the farm was at other counts, perhaps during this very trial.
  if (fresh.some(belies)) return { generation, points: fresh.slice(1) };
  const kept = old.filter((point) => fresh.every(({ workers }) => workers !== point.workers));
  return { generation, points: [...kept, ...fresh].slice(-MAX_POINTS) };
}

export function remember(setbacks: readonly Setback[], setback: Setback): Setback[] {
  return [...setbacks, setback].slice(-MAX_POINTS);
}

export function measuredPoints(experience: Experience | null): MeasuredPoint[] {
  return experience?.points.map(({ workers, throughput }) => ({ workers, rate: throughput.value })) ?? [];
}

/** Whether the tasks or the host's other load have changed, with the job at the setting that had these conditions. */
function haveChanged(then: Conditions, history: History): boolean {
  const tail = tailOf(history.steady);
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

export function hasShifted(experience: Experience, history: History): boolean {
  const values = history.latest?.values;
  if (values?.['farm.generation'] !== experience.generation) return true;
  const point = experience.points.find(({ workers }) => workers === values['farm.workers']);
  return point !== undefined && haveChanged(point, history);
}

export function hasSlowed({ generation, points }: Experience, { latest, steady }: History): boolean {
  const point = points.find(({ workers }) => workers === latest?.values['farm.workers']);
  if (!point || latest?.values['farm.generation'] !== generation) return false;
  const now = baseline(steady, point.throughput.unit);
  return now !== undefined && now.value < point.throughput.value;
}

/** `value` is that of the setback's knob now. */
export function stillStands(setback: Setback, history: History, value: KnobValue | undefined): boolean {
  if (generationOf(history.latest) !== setback.generation) return false;
  return value !== setback.from || !haveChanged(setback, history);
}

/** Whether a change would go the same way as a setback, at least as far. */
export function repeats(setback: Setback, knob: string, from: KnobValue, to: KnobValue): boolean {
  if (setback.knob !== knob || setback.from !== from) return false;
  if (typeof to === 'string') return to === setback.to;
  return setback.to > from ? to >= Number(setback.to) : to <= Number(setback.to);
}
