// Steps that the tuner takes to learn. Tasks that wait may be swamping what they wait for, and only a trial shows it.

import { WORKERS_KNOB } from '../knob-names.ts';
import { fillsCores, type MeasuredPoint } from '../patterns/farm/curve.ts';
import { farm as farmModel } from '../patterns/farm/index.ts';
import { meanOf } from '../reading.ts';
import type { StarterAnalysis } from '../starter-analysis.ts';
import { limitOf } from '../starter-state.ts';
import type { Change } from './arm.ts';

const BUSY_SHARE = 0.85;
const BLIND = { leastWorkers: 8, roomToGrow: 1.15, shrink: 0.7 };
const KNEE = { gap: 1.8, slowdown: 1.3 };
/** From fewer workers, the start is more likely an oversight than a choice. */
const SHORT_STEP = { leastWorkers: 3, growth: 1.5 };

/** The highest count so far fell well short of a much lower one's promise, so a sharp peak may hide between them. */
function belowKnee(measured: readonly MeasuredPoint[], workers: number): number | undefined {
  const here = measured.find((point) => point.workers === workers);
  const [lower] = measured.filter((point) => point.workers < workers).sort((a, b) => b.workers - a.workers);
  if (!here || !lower || workers < KNEE.gap * lower.workers || measured.some((point) => point.workers > workers))
    return undefined;
  const slowdown = workers / here.rate / (lower.workers / lower.rate);
  const to = Math.round(workers / Math.sqrt(slowdown));
  return slowdown > KNEE.slowdown && to > lower.workers && to < workers ? to : undefined;
}

/** A step down. With nothing measured, growth would show as much, unless there is no room or the farm has slowed. */
export function probe({ model, history, state }: StarterAnalysis): (Change & { why: string }) | undefined {
  const { load: farm, measured } = model.of(farmModel);
  if (!farm || fillsCores(farm)) return undefined;
  const [from, limit] = [farm.workers, limitOf(state, WORKERS_KNOB)];
  if ((meanOf(history.window, 'farm.busyWorkers') ?? 0) <= BUSY_SHARE * from) return undefined;
  const isBlind =
    measured.length === 0 && from >= BLIND.leastWorkers && (state.slowed || limit <= BLIND.roomToGrow * from);
  const to = isBlind ? Math.min(limit, Math.round(from * BLIND.shrink)) : belowKnee(measured, from);
  const why =
    'Its tasks mostly wait, perhaps on something that they overload. Trying whether fewer workers are faster.';
  return to === undefined ? undefined : { knob: WORKERS_KNOB, from, to, why };
}

/** A shorter first step up. The farm may already be at its peak, where that costs little and shows as much. */
export function shortStep({ model }: StarterAnalysis, { knob, from, to }: Change): number | undefined {
  const { load: farm, measured } = model.of(farmModel);
  if (knob !== WORKERS_KNOB || !farm || measured.length > 1 || farm.workers < SHORT_STEP.leastWorkers) return undefined;
  const short = Math.ceil(Number(from) * SHORT_STEP.growth);
  return short < Number(to) && !fillsCores({ ...farm, workers: Number(to) }) ? short : undefined;
}
