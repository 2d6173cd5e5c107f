// The best use of a budget of workers. A stage needs its time for an item, times the flow. Slow stages are replicated
// to that need, and fast ones merge: they borrow a worker, and the rest of its time goes to the slow stage.
import type { Mapping, Model } from '@scansion/protocol';
import { sum } from '../../sum.ts';
import { CHART_POINTS, countsBetween, economicalOf, MAX_STEP, pointOf } from '../farm/model.ts';
import { type PipelineLoad, ROUNDING_REPLICAS } from './model.ts';

const CLOSE_TO_BEST = 0.95;
const MERGED_WORKERS = 0.5;
const FULL_SHARE = 0.85;

/** `limitOf` gives the most replicas that a stage can use. */
export function chartOfPipeline(
  load: PipelineLoad,
  limitOf: (stage: string) => number,
  flow: number,
): Omit<Model, 'knob'> {
  const { stages, slowest, busyWorkers, budget, gainInCores } = load;
  // A pipeline that waits for its input or its reader gains nothing from any mapping.
  const isFull = slowest.busyShare > FULL_SHARE || busyWorkers > FULL_SHARE * budget;
  const limits = stages.map((stage) => Math.max(stage.replicas, limitOf(stage.name)) / stage.busyWorkers);
  const gainAt = (workers: number) => Math.min(workers / busyWorkers, isFull ? gainInCores : 1, ...limits);
  const value = Number.isFinite(budget) ? budget : sum(stages, ({ replicas }) => replicas);
  const counts = countsBetween(1, value * MAX_STEP);
  const fastest = counts.find((workers) => gainAt(workers) >= CLOSE_TO_BEST * gainAt(value * MAX_STEP)) ?? value;
  const economical = economicalOf(gainAt, fastest);
  const shown = [...countsBetween(1, Math.max(4, value, 2 * fastest), CHART_POINTS), value, fastest, economical];
  const workers = Number.isFinite(budget) ? budget : fastest;
  return {
    value,
    curve: [...new Set(shown)].sort((a, b) => a - b).map((count) => pointOf(count, flow * gainAt(count))),
    measured: [pointOf(value, flow)],
    unit: 'tasks/s',
    fastest,
    economical,
    mapping: mappingOf(load, workers, gainAt(workers)),
  };
}

function mappingOf({ stages, slowest }: PipelineLoad, workers: number, gain: number): Mapping {
  const mapped = stages.map(({ name, busyWorkers }) => ({
    name,
    replicas: Math.max(1, Math.ceil(busyWorkers * gain - ROUNDING_REPLICAS)),
    busyWorkers: Number((busyWorkers * gain).toFixed(2)),
  }));
  const isShort = sum(mapped, ({ replicas }) => replicas) > workers;
  const merges = ({ name, busyWorkers }: (typeof mapped)[number]) =>
    isShort && name !== slowest.name && busyWorkers < MERGED_WORKERS;
  return { workers, stages: mapped.map((stage) => ({ ...stage, merged: merges(stage) })) };
}
