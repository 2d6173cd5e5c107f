// The ranks of an MPI program over a window of readings.
import { type Efficiency, efficiencyOf, focusLabel } from '@scansion/protocol';
import { type Reading, sum } from './history.ts';

export interface RankLoad extends Efficiency {
  ranks: number;
  slowestRank: string;
  /** The mean useful share of all the other ranks. */
  othersUsefulShare: number;
}

/** Undefined unless the probe measures two ranks or more. */
export function rankLoadOf(window: readonly Reading[]): RankLoad | undefined {
  const ranks = Object.keys(window.at(-1)?.usefulShares ?? {}).map((focus) => {
    const shares = window.flatMap(({ usefulShares }) => usefulShares[focus] ?? []);
    return { focus, useful: sum(shares, (share) => share) / shares.length };
  });
  const [slowest, ...others] = ranks.toSorted((a, b) => b.useful - a.useful);
  const efficiency = efficiencyOf(ranks.map(({ useful }) => useful));
  if (!slowest || others.length === 0 || !efficiency) return undefined;
  return {
    ...efficiency,
    ranks: ranks.length,
    slowestRank: focusLabel(slowest.focus),
    othersUsefulShare: sum(others, ({ useful }) => useful) / others.length,
  };
}
