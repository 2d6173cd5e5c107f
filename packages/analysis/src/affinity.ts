// Threads that wait for a core gain from more CPUs, as far as the host has idle ones.
import { parseCpuList } from '@scansion/protocol';
import { meanOf, type Reading } from './reading.ts';

const ASLEEP_CORES = 0.1;

/** Undefined for a job that hardly computes. */
export function predictAffinityGain(window: readonly Reading[], list: string): number | undefined {
  const [cores = 0, waiting = 0] = [meanOf(window, 'cpu.cores'), meanOf(window, 'cpu.waitingThreads')];
  const idleCores = (meanOf(window, 'host.cores') ?? Infinity) - (meanOf(window, 'host.busyCores') ?? 0);
  if (cores < ASLEEP_CORES) return undefined;
  return Math.min(cores + waiting, cores + idleCores, parseCpuList(list)?.length ?? 0) / cores;
}
