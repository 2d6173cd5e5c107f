// The ranks of an MPI program over a window of readings, on all its hosts.

import { type Efficiency, efficiencyOf, focusLabel } from '@scansion/protocol';
import { sum } from '../../sum.ts';
import type { HostWindow } from '../pattern.ts';

export interface RankLoad extends Efficiency {
  ranks: number;
  hosts: number;
  slowestRank: string;
  /** The mean useful share of all the other ranks. */
  othersUsefulShare: number;
  /** That of the slowest rank, with how many ranks it has. */
  slowestHost: string;
  hostRanks: number;
  /** The share of the time that the slowest rank waits for a core, where the kernel counts that. */
  coreWaitShare: number | undefined;
  /** How many times as long the same work takes on that host, and how much of the slowest rank's lag this explains. */
  hostSlowdown: number;
  hostShare: number;
}

interface RankMean {
  focus: string;
  host: string;
  useful: number;
  coreWait: number | undefined;
}

const mean = (values: number[]) => sum(values, (value) => value) / (values.length || 1);
const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) / 2)] ?? 0;

function ranksOf({ host, window }: HostWindow): RankMean[] {
  return Object.keys(window.at(-1)?.usefulShares ?? {}).map((focus) => {
    const coreWaits = window.flatMap(({ coreWaitShares }) => coreWaitShares?.[focus] ?? []);
    const useful = mean(window.flatMap(({ usefulShares }) => usefulShares[focus] ?? []));
    return { focus, host, useful, coreWait: coreWaits.length > 0 ? mean(coreWaits) : undefined };
  });
}

/**
 * Time outside MPI is work divided by speed, and two things show the speed. A rank that waits for a core gets less of
 * one than the ranks elsewhere do. And what all the ranks of a host have in common is likelier the host's than theirs.
 */
function blameHost(slowest: RankMean, ranks: RankMean[]): Pick<RankLoad, 'hostRanks' | 'hostSlowdown' | 'hostShare'> {
  const here = ranks.filter(({ host }) => host === slowest.host);
  const elsewhere = ranks.filter(({ host }) => host !== slowest.host);
  const usual = median(elsewhere.map(({ useful }) => useful));
  const lag = slowest.useful - usual;
  if (usual === 0 || lag <= 0) return { hostRanks: here.length, hostSlowdown: 1, hostShare: 0 };
  const byWaiting = (1 - median(elsewhere.flatMap(({ coreWait }) => coreWait ?? []))) / (1 - (slowest.coreWait ?? 0));
  const byLikeness = here.length > 1 ? Math.min(...here.map(({ useful }) => useful)) / usual : 1;
  const hostSlowdown = Math.min(slowest.useful / usual, Math.max(1, byWaiting, byLikeness));
  // Lags multiply, so their shares are those of their logarithms.
  return { hostRanks: here.length, hostSlowdown, hostShare: Math.log(hostSlowdown) / Math.log(slowest.useful / usual) };
}

/** Undefined unless the probe measures two ranks or more. Of two with one number, the later stands. */
export function rankLoadOf(parts: readonly HostWindow[]): RankLoad | undefined {
  const ranks = [...new Map(parts.flatMap(ranksOf).map((rank) => [rank.focus, rank])).values()];
  const [slowest, ...others] = ranks.toSorted((a, b) => b.useful - a.useful);
  const efficiency = efficiencyOf(ranks.map(({ useful }) => useful));
  if (!slowest || others.length === 0 || !efficiency) return undefined;
  return {
    ...efficiency,
    ranks: ranks.length,
    hosts: new Set(ranks.map(({ host }) => host)).size,
    slowestRank: focusLabel(slowest.focus),
    othersUsefulShare: mean(others.map(({ useful }) => useful)),
    slowestHost: slowest.host,
    coreWaitShare: slowest.coreWait,
    ...blameHost(slowest, ranks),
  };
}
