// What trials have measured of one farm. It overrides the model, and is forgotten when the workload shifts.
import type { MeasuredPoint } from '../farm/model.ts';
import { isDraining, loadOf } from '../farm/readings.ts';
import type { History } from '../history.ts';
import { estimate, tailOf } from './estimate.ts';
import { compare, differs, type Estimate } from './gain.ts';

const MAX_POINTS = 16;
const RATE_SHIFT = 1.4;
const CORES_SHIFT = 0.75;
const CORES_SHIFT_SHARE = 0.3;

interface Point {
  workers: number;
  throughput: Estimate;
  /** Null if idle cores could not be measured. */
  freeCores: number | null;
}

export interface Experience {
  generation: number;
  points: Point[];
}

export function learn(known: Experience | null, generation: number, fresh: [Point, Point]): Experience {
  const unit = fresh[0].throughput.unit;
  const kept = (known?.generation === generation ? known.points : []).filter(
    (point) => point.throughput.unit === unit && fresh.every(({ workers }) => workers !== point.workers),
  );
  return { generation, points: [...kept, ...fresh].slice(-MAX_POINTS) };
}

export function measuredPoints(experience: Experience | null): MeasuredPoint[] {
  return experience?.points.map(({ workers, throughput }) => ({ workers, rate: throughput.value })) ?? [];
}

/** Whether the farm, its tasks or the host's other load are no longer those that were measured. */
export function hasShifted(experience: Experience, history: History): boolean {
  const values = history.latest?.values;
  if (values?.['farm.generation'] !== experience.generation) return true;
  const point = experience.points.find(({ workers }) => workers === values['farm.workers']);
  const tail = tailOf(history.steady);
  const now = point && !tail.some(isDraining) && estimate(tail, point.throughput.unit);
  if (!point || !now) return false;
  if (differs(compare([point.throughput], [now]), RATE_SHIFT)) return true;
  const [then, freeCores] = [point.freeCores, loadOf(tail)?.freeCores];
  if (then === null || freeCores === undefined) return false;
  return Math.abs(freeCores - then) > Math.max(CORES_SHIFT, CORES_SHIFT_SHARE * then);
}
