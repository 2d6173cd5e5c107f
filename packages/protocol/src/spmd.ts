import type { Efficiency } from './answers/jobs.ts';
import type { RankRow } from './schemas/index.ts';

/** From the share of the time that each rank spent outside MPI. Null if there is none to judge. */
export function efficiencyOf(usefulShares: readonly number[]): Efficiency | null {
  const most = usefulShares.reduce((greatest, share) => Math.max(greatest, share), 0);
  if (most === 0) return null;
  const mean = usefulShares.reduce((total, share) => total + share) / usefulShares.length;
  return { loadBalance: mean / most, communicationEfficiency: most, parallelEfficiency: mean };
}

/** Since `MPI_Init`. Null for a rank that the probe does not measure. */
export function usefulShareOf({ elapsedSeconds, calls }: RankRow): number | null {
  if (!calls || elapsedSeconds === 0) return null;
  return Math.max(0, 1 - calls.reduce((total, call) => total + call.seconds, 0) / elapsedSeconds);
}
