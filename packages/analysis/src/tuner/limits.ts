// In words: why a job has no more workers than it does.
import { AFFINITY_KNOB, formatBytes, formatCount, type MissingKnob, type Pattern } from '@scansion/protocol';
import { CHUNK_KNOB, CUTOFF_KNOB, WORKERS_KNOB } from '../knob-names.ts';
import type { MemoryFit } from '../patterns/pattern.ts';
import type { StarterAnalysis } from '../starter-analysis.ts';
import { WORKER_KNOBS } from './extra-workers.ts';

const NO_FARM =
  'No farm has been seen in this job. One such as "xargs -P 2", make under --jobserver, or a Python pool under --tunable, has "workers".';

export function describeMemory({ workerBytes, limitBytes }: Omit<MemoryFit, 'spareWorkers'>): string {
  const room = limitBytes ? `its memory limit of ${formatBytes(limitBytes)}` : "the host's free memory";
  return `${room}, at up to ${formatBytes(workerBytes)} each`;
}

/** Null if memory does not hold the job back. Undefined while that cannot be told. */
export function memoryAdviceOf({ model, draining }: StarterAnalysis): string | null | undefined {
  if (!model.memory || draining) return undefined;
  const workers = model.workersHeldByMemory;
  if (workers === undefined) return null;
  const held = `The job has room for no more than ${formatCount(workers, 'worker')} in ${describeMemory(model.memory)}.`;
  return `${held} With more memory, more workers should be faster.`;
}

function ofPattern(pattern: Pattern | null, value: number | string): MissingKnob {
  const advice = pattern?.advice?.replaceAll('{value}', String(value));
  if (!pattern || pattern.kind === 'none') return { reason: 'no-farm', text: NO_FARM };
  if (pattern.obstacle && advice) return { reason: pattern.obstacle, text: advice };
  if (pattern.kind === 'spmd') {
    return {
      reason: 'ranks',
      text: 'An MPI program keeps the ranks that it began with. Give its launcher another -n.',
    };
  }
  return pattern.kind === 'pipeline'
    ? { reason: 'pipeline', text: advice ?? 'This pipeline has no budget of workers. Only its stages have counts.' }
    : { reason: 'not-offered', text: advice ?? `${pattern.program} does not offer a knob for its workers.` };
}

/** Null if a starter has or had the knob. `value` is the count that someone asked for, if anyone did. */
export function missingKnobOf(starters: readonly StarterAnalysis[], value?: number | string): MissingKnob | null {
  const state = starters.find(({ state }) => state.pattern && state.pattern.kind !== 'none')?.state;
  const knobs = starters.flatMap((starter) => starter.knob(WORKERS_KNOB) ?? []);
  if (knobs.some(({ available }) => available || !state?.pattern?.obstacle)) return null;
  return ofPattern(state?.pattern ?? null, value ?? state?.proposedWorkers ?? state?.seenWorkers ?? 'N');
}

/** For a knob other than `workers`. */
export function describeAbsence(name: string, starters: readonly StarterAnalysis[]): string {
  if (name === AFFINITY_KNOB) return 'None of its processes has been measured yet.';
  if (name === CHUNK_KNOB) return 'Only a farm that is written on the Node or Python library has it.';
  if (name === CUTOFF_KNOB) return 'Only a divide and conquer that is written on the Node library has it.';
  if (!WORKER_KNOBS.test(name)) return 'No program in it has declared one of that name.';
  const pipeline = starters.find(({ state }) => state.pattern?.kind === 'pipeline')?.state.pattern;
  const stage = name.slice(name.indexOf('.') + 1);
  if (!pipeline) return 'It is not a pipeline.';
  return pipeline.stages?.includes(stage)
    ? 'That stage cannot be given replicas while it runs.'
    : `Its stages are: ${pipeline.stages?.join(', ')}.`;
}
