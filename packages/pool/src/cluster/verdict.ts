// Our own ranking of a batch system's hosts, as a match. The batch system has the last word.
import { type Allocation, CLUSTERS, type ClusterHost, type ClusterName, FILTERS, type Match } from '@scansion/protocol';
import { type Ranking, rankHosts } from '../match/ranking.ts';
import { whyChosen, whyOut } from '../match/summary.ts';
import type { Waiting } from '../match/waiting.ts';
import { countsMemory, type Judged, rowOf } from './judge.ts';

/** The starter lives inside the allocation, and a job's peak leaves it out. */
const STARTER_BYTES = 96 * 2 ** 20;

export interface BatchPlan {
  /** Its `chosen` is the host that we would pick. */
  match: Match;
  allocation: Allocation;
  mostMemoryBytes: number;
  /** Whether a host is out for want of a benchmark that it has not run. */
  lacksScore: boolean;
}

const isEligible = ({ faults }: Judged) => faults.length === 0;
export const isPossible = ({ faults }: Judged) => !faults.some(({ never }) => never);

export function rank(job: Waiting, judged: Judged[]): Ranking {
  const offersOf = (some: Judged[]) => some.map(({ offer }) => offer);
  return rankHosts(job, offersOf(judged.filter(isEligible)), offersOf(judged));
}

/** A learned figure is cut to what one of `nodes` has. */
export function fitAllocation(allocation: Allocation, nodes: ClusterHost[]): Allocation {
  if (nodes.length === 0) return allocation;
  const most = (key: 'cores' | 'memoryBytes', among: ClusterHost[]) =>
    among.reduce((all, node) => Math.max(all, node[key]), 0);
  const cores = Math.min(allocation.cores, most('cores', nodes));
  if (allocation.memoryFrom !== 'model') return { ...allocation, cores };
  const large = nodes.filter((node) => node.cores >= cores && countsMemory(node));
  if (large.length === 0) return { ...allocation, cores, memoryFrom: 'default' };
  const memoryBytes = Math.min(allocation.memoryBytes + STARTER_BYTES, most('memoryBytes', large));
  return { ...allocation, cores, memoryBytes };
}

function summarise(name: ClusterName, ranking: Ranking, out: Match['hosts'], outcome: Match['outcome']): string {
  const { title, hostWord } = CLUSTERS[name];
  const [winner, second] = ranking.ranked;
  const alike = ranking.ranked.filter(
    ({ row, fit }) => row.score === winner?.row.score && fit >= 1 === winner.fit >= 1,
  );
  if (alike.length > 1) return `${alike.length} ${hostWord}s rank alike, so ${title} chooses among them.`;
  if (winner && (second || out.length > 0)) return whyChosen(winner, ranking, out);
  if (winner) return `${winner.row.name} is ${title}'s only ${hostWord}.`;
  if (out.length === 0) return `${title} shows no ${hostWord}s for it, so none could be judged.`;
  const what = outcome === 'never' ? 'ever run the job' : 'take the job now';
  return `No ${hostWord} of ${title}'s can ${what}: ${whyOut(out)}.`;
}

/** `needsHosts` is whether the job is hopeless if the batch system shows none. */
export function verdictOn(
  name: ClusterName,
  { judged, ranking, needsHosts }: { judged: Judged[]; ranking: Ranking; needsHosts: boolean },
  at: number,
): Omit<BatchPlan, 'allocation'> {
  const possible = judged.filter(isPossible);
  const out = [...possible.filter((one) => !isEligible(one)), ...judged.filter((one) => !isPossible(one))].map(rowOf);
  const isHopeless = possible.length === 0 && (judged.length > 0 || needsHosts);
  const [winner] = ranking.ranked;
  const outcome = isHopeless ? 'never' : winner && winner.fit >= 1 ? 'placed' : 'waiting';
  const last = Math.max(
    FILTERS.indexOf('requirement'),
    ...new Set(out.map(({ failures }) => FILTERS.indexOf(failures[0]?.filter ?? 'contact'))),
  );
  const funnel = FILTERS.slice(0, last + 1).map((filter, step) => ({
    filter,
    left: judged.filter(({ faults }) => faults.every((fault) => FILTERS.indexOf(fault.filter) > step)).length,
  }));
  const ranked = ranking.ranked.map(({ row }) => ({
    ...row,
    parts: row.parts.filter((part) => part.name !== 'idleness'),
  }));
  return {
    match: {
      chosen: outcome === 'placed' ? (winner?.row.name ?? null) : null,
      summary: summarise(name, ranking, out, outcome),
      hosts: [...ranked, ...out],
      ...{ outcome, funnel, at },
    },
    lacksScore: judged.some(({ faults }) => faults.find(({ never }) => never)?.lacksScore),
    mostMemoryBytes: possible.reduce((most, { node }) => Math.max(most, countsMemory(node) ? node.memoryBytes : 0), 0),
  };
}
