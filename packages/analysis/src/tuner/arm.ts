// One starter's side of a trial: its baseline, and how far the change has got there.
import { AFFINITY_KNOB, type KnobValue } from '@scansion/protocol';
import { isDraining, loadOf, meanTaskSeconds } from '../patterns/farm/readings.ts';
import { generationOf, type Reading } from '../reading.ts';
import type { StarterAnalysis } from '../starter-analysis.ts';
import { driftOf } from './drift.ts';
import { baseline, settledOf, tailOf } from './estimate.ts';
import type { Estimate } from './gain.ts';

const BRIEF_READINGS = 5;

export interface Change {
  knob: string;
  from: KnobValue;
  to: KnobValue;
}

export interface Arm {
  starter: string;
  generation: number;
  phase?: string;
  shifts?: number;
  /** By tasks, by bytes, or both; or else by cores. */
  baselines: Estimate[];
  /** Of throughput before the change, as `driftOf` gives it. */
  drift?: number;
  freeCores: number | null;
  coresPerWorker?: number | undefined;
  /** The longest mean task time seen, or zero if tasks cannot be timed. */
  taskSeconds: number;
  /** Whether the starter has been seen to hold a fallback for this change. */
  hasFallback?: true;
  reachedSeconds: number | null;
  /** Readings from this time on hold only work done at the new setting. */
  settledSeconds: number | null;
}

/** Undefined if there is nothing to compare with. */
export function openArm(starter: StarterAnalysis, change: Change): Arm | undefined {
  const steady = starter.history.steady;
  if (starter.knob(change.knob)?.value !== change.from) return undefined;
  const settled = settledOf(steady, starter.state.turnedSeconds, 0);
  const baselines = [baseline(settled, 'tasks/s'), baseline(steady, 'bytes/s')].filter((one) => one !== undefined);
  // A trial that was cut short leaves few readings, but its own measure of them.
  const { lastMeasured } = starter.state;
  const isCurrent =
    steady.some(({ toSeconds }) => toSeconds === lastMeasured?.toSeconds) && steady.length <= BRIEF_READINGS;
  if (lastMeasured && isCurrent && baselines.every(({ unit }) => unit !== lastMeasured.unit))
    baselines.push(lastMeasured);
  // CPU time rewards spinning, so it is the last resort: not for counts of workers, and never for ranks.
  const isOnlyMoved = change.knob === AFFINITY_KNOB && starter.state.pattern?.kind !== 'spmd';
  const cores = isOnlyMoved && baselines.length === 0 && baseline(steady, 'cores');
  if (cores) baselines.push(cores);
  if (baselines.length === 0) return undefined;
  const tail = tailOf(steady);
  const load = loadOf(tail);
  return {
    starter: starter.state.id,
    generation: generationOf(steady.at(-1)),
    phase: starter.state.phase,
    shifts: starter.state.shifts,
    baselines,
    drift: driftOf(tail, baselines[0]?.unit ?? 'tasks/s'),
    freeCores: load?.freeCores ?? null,
    coresPerWorker: load?.coresPerWorker,
    taskSeconds: meanTaskSeconds(tail) ?? 0,
    reachedSeconds: null,
    settledSeconds: null,
  };
}

/** Follows the starter's latest frame. Gives the reason if the trial cannot go on. */
export function advanceArm(arm: Arm, change: Change, starter: StarterAnalysis, reading?: Reading): string | undefined {
  const knob = starter.knob(change.knob);
  if (starter.state.paused || reading?.values['job.paused']) return 'The job was paused during the trial.';
  const generation = reading ? generationOf(reading) : arm.generation;
  if (generation !== 0 && generation !== arm.generation) return 'Another farm took over during the trial.';
  if (starter.state.phase !== (arm.phase ?? '')) return 'The job began another phase during the trial.';
  if (!knob?.available) return 'The farm finished before the gain could be measured.';
  if (Object.hasOwn(starter.state.fallbacks, change.knob)) arm.hasFallback = true;
  else if (arm.hasFallback) return 'The starter took the change back, since it lost touch with the server.';
  // A master that is busy for a whole sample sends no report.
  if (generation !== arm.generation) return undefined;
  if (starter.state.shifts !== (arm.shifts ?? 0)) return 'The work itself changed during the trial.';
  if (arm.reachedSeconds !== null && knob.value !== change.to) return 'The setting changed again during the trial.';
  if (knob.value === change.to) arm.reachedSeconds ??= starter.state.atSeconds;
  if (!reading || arm.reachedSeconds === null || reading.fromSeconds < arm.reachedSeconds) return undefined;
  if (isDraining(reading)) return 'The farm ran out of input before the gain could be measured.';

  const isTimed = arm.baselines.some(({ unit }) => unit === 'tasks/s');
  const { reachedSeconds } = arm;
  const since = starter.history.steady.filter(({ fromSeconds }) => fromSeconds >= reachedSeconds);
  arm.settledSeconds ??=
    settledOf(since, reachedSeconds, isTimed ? arm.taskSeconds : undefined)[0]?.fromSeconds ?? null;
  arm.taskSeconds = Math.max(arm.taskSeconds, meanTaskSeconds(readingsAfter(arm, starter)) ?? 0);
  return undefined;
}

export function readingsAfter(arm: Arm, starter: StarterAnalysis): Reading[] {
  return starter.history.steady.filter(({ fromSeconds }) => fromSeconds >= (arm.settledSeconds ?? Infinity));
}
