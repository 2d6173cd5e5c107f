// Threads that wait for a core gain from more CPUs, as far as the host has idle ones.

import { AFFINITY_KNOB, parseCpuList } from '@scansion/protocol';
import { meanOf, type Reading } from '../../reading.ts';
import { type PatternModel, type Situation, string } from '../pattern.ts';

const ASLEEP_CORES = 0.1;

/** Undefined for a job that hardly computes. */
function predictAffinityGain(window: readonly Reading[], list: string): number | undefined {
  const [cores = 0, waiting = 0] = [meanOf(window, 'cpu.cores'), meanOf(window, 'cpu.waitingThreads')];
  const idleCores = (meanOf(window, 'host.cores') ?? Infinity) - (meanOf(window, 'host.busyCores') ?? 0);
  if (cores < ASLEEP_CORES) return undefined;
  return Math.min(cores + waiting, cores + idleCores, parseCpuList(list)?.length ?? 0) / cores;
}

const knobOf = ({ state }: Situation) => state.knobs.find(({ name }) => name === AFFINITY_KNOB);

export const affinity: PatternModel = {
  fit: ({ window }) => ({
    predictGain: (_knob, value) => (typeof value === 'string' ? predictAffinityGain(window, value) : undefined),
  }),
  variables: {
    'affinity.cpus': string(
      "The CPUs that the job's working threads may use, as a list.",
      (situation) => knobOf(situation)?.value,
    ),
    'affinity.allowed': string('The CPUs that they could be given.', (situation) => {
      const knob = knobOf(situation);
      return knob && 'allowed' in knob ? knob.allowed : undefined;
    }),
  },
};
