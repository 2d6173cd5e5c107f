// What to ask of Slurm for one job. Requirements rule nodes out, and the ranking picks the partition and the nodes that
// get the first offer. When it starts, and on which of those, is Slurm's to decide.
import {
  type Allocation,
  FILTERS,
  type Match,
  type SlurmCluster,
  type SlurmNode,
  type SlurmPartition,
  type SlurmRun,
} from '@scansion/protocol';
import { compileRequirement, partsOf } from '../match/expressions.ts';
import { type Ranking, rankHosts } from '../match/ranking.ts';
import { whyChosen, whyOut } from '../match/summary.ts';
import type { Waiting } from '../match/waiting.ts';
import { conditionsOf, type Reserved } from './conditions.ts';
import { fitAllocation, flagsFor } from './flags.ts';
import { countsMemory, type Judged, judge, rowOf } from './judge.ts';
import { withoutHidden } from './nodes.ts';
import { compressNodeNames } from './notation.ts';

/** Benchmarks differ by this much on equal machines. */
const AS_FAST = 0.9;

export interface SlurmPlan {
  /** Its `chosen` is the node that we would pick. */
  match: Match & { slurm: SlurmRun };
  allocation: Allocation;
  /** The nodes that must never run the job, as a host list. The flags exclude these and the less preferred. */
  unfit: string;
  mostMemoryBytes: number;
  /** Whether a node is out for want of a benchmark that it has not run. */
  lacksScore: boolean;
}

const isEligible = ({ faults }: Judged) => faults.length === 0;
const isPossible = ({ faults }: Judged) => !faults.some(({ never }) => never);

function rank(job: Waiting, judged: Judged[]): Ranking {
  const offersOf = (some: Judged[]) => some.map(({ offer }) => offer);
  return rankHosts(job, offersOf(judged.filter(isEligible)), offersOf(judged));
}

/** The default one, unless it cannot run the job or the user's own rank puts another's node first. */
function choosePartition(job: Waiting, judged: Judged[], partitions: SlurmPartition[]): SlurmPartition | undefined {
  const seconds = job.spec.slurm?.timeSeconds ?? job.predicted?.seconds?.high ?? 0;
  const open = partitions.filter(({ isUp, maxSeconds }) => isUp && seconds <= (maxSeconds ?? seconds));
  const usual = open.find(({ isDefault }) => isDefault);
  const ranked = rank(job, judged).ranked.flatMap(({ offer, row }) => {
    const node = judged[offer.slot]?.node;
    return node && open.some(({ name }) => node.partitions.includes(name)) ? { node, score: row.score } : [];
  });
  const best = job.spec.rank === null ? [] : ranked.filter(({ score }) => score === ranked[0]?.score);
  const nodes = best.length > 0 ? best.map(({ node }) => node) : judged.filter(isPossible).map(({ node }) => node);
  if (usual && nodes.some((node) => node.partitions.includes(usual.name))) return usual;
  const [first] = [...ranked.map(({ node }) => node), ...nodes].flatMap((node) =>
    open.filter(({ name }) => node.partitions.includes(name)),
  );
  return first ?? partitions.find(({ isDefault }) => isDefault);
}

/** The best of the nodes that have room now. Undefined if that is all of them, or if nothing tells them apart. */
function preferredIn({ ranked, rank }: Ranking): Set<string> | undefined {
  const free = ranked.filter(({ fit }) => fit >= 1);
  const [best] = free;
  if (!best || (!rank && best.row.basis === 'none')) return undefined;
  const equals = free.filter(({ row, pace }) => (rank ? row.score === best.row.score : pace >= AS_FAST * best.pace));
  return equals.length < free.length ? new Set(equals.map(({ row }) => row.name)) : undefined;
}

function summarise(ranking: Ranking, out: Match['hosts'], outcome: Match['outcome']): string {
  const [winner, second] = ranking.ranked;
  const alike = ranking.ranked.filter(
    ({ row, fit }) => row.score === winner?.row.score && fit >= 1 === winner.fit >= 1,
  );
  if (alike.length > 1) return `${alike.length} nodes rank alike, so Slurm chooses among them.`;
  if (winner && (second || out.length > 0)) return whyChosen(winner, ranking, out);
  if (winner) return `${winner.row.name} is Slurm's only node.`;
  if (out.length === 0) return 'Slurm shows no nodes for it, so none could be judged.';
  return `No node of Slurm's can ${outcome === 'never' ? 'ever run the job' : 'take the job now'}: ${whyOut(out)}.`;
}

function ruleOut(judged: Judged[], holds: (node: SlurmNode) => boolean, reason: string): void {
  for (const each of judged) {
    if (isPossible(each) && !holds(each.node)) each.faults.push({ filter: 'requirement', reason, never: true });
  }
}

/** `prefers` is whether the best-ranked nodes get the first offer. */
export function planForSlurm(
  asked: Waiting,
  whole: Pick<SlurmCluster, 'nodes' | 'partitions'>,
  at: number,
  { reserved, prefers = true }: { reserved?: Reserved | undefined; prefers?: boolean } = {},
): SlurmPlan {
  const options = asked.spec.slurm ?? {};
  const named = options.partition ?? reserved?.partition;
  const cluster = withoutHidden(whole, named?.split(','));
  const isIn = (partition: string | null | undefined) => (node: SlurmNode) =>
    !partition || partition.split(',').some((name) => node.partitions.includes(name));
  // Of a partition that Slurm keeps private, nothing can be judged.
  const known = cluster.nodes.some(isIn(named)) ? cluster.nodes : [];
  const conditions = partsOf(asked.spec.require).map(compileRequirement);
  const judged = known.map((node, slot) => judge(node, slot, asked, conditions, at));
  // Slurm sees a node's size, and what the job's options ask of it, for itself.
  const unfit = new Set(judged.filter(({ faults }) => faults.some(({ filter }) => filter === 'requirement')));
  const isUnfit = (one: Judged) => unfit.has(one);
  for (const { holds, reason } of conditionsOf(options, reserved)) {
    // One that no node seems to meet is Slurm's to judge: a site may give a word a meaning of its own.
    if (known.some(holds)) ruleOut(judged, holds, reason);
  }
  const partitionName = named ?? choosePartition(asked, judged, cluster.partitions)?.name ?? null;
  const partition = cluster.partitions.find(({ name }) => name === partitionName);
  ruleOut(judged, isIn(partitionName), `It is not in the partition ${partitionName}.`);
  // A site may route by these, but only a job that names no partition.
  const isRouted = !named && partition?.isDefault && Boolean(options.qos ?? options.constraint ?? options.reservation);
  const inside = isRouted ? judged : judged.filter(({ node }) => isIn(partitionName)(node));
  const possible = judged.filter(isPossible).map(({ node }) => node);
  const job = { ...asked, allocation: fitAllocation(asked.allocation, possible) };
  const ranking = rank(job, judged);
  const preferred = prefers ? preferredIn(ranking) : undefined;
  const listOf = (isListed: (one: Judged) => boolean) =>
    compressNodeNames(inside.filter(isListed).map(({ node }) => node.name));
  const excluded =
    possible.length === 0 ? '' : listOf((one) => (preferred ? !preferred.has(one.node.name) : isUnfit(one)));
  const flags = flagsFor(job, isRouted ? null : partitionName, partition);
  if (excluded) flags.push(`--exclude=${excluded}`);

  const out = [
    ...judged.filter((one) => !isEligible(one) && isPossible(one)),
    ...judged.filter((one) => !isPossible(one)),
  ].map(rowOf);
  const isHopeless = possible.length === 0 && (judged.length > 0 || conditions.length > 0);
  const [winner] = ranking.ranked;
  const outcome = isHopeless ? 'never' : winner && winner.fit >= 1 ? 'placed' : 'waiting';
  const funnel = FILTERS.slice(0, FILTERS.indexOf('requirement') + 1).map((filter, step) => {
    return {
      filter,
      left: judged.filter(({ faults }) => faults.every((fault) => FILTERS.indexOf(fault.filter) > step)).length,
    };
  });
  const unheard = { jobId: null, state: null, reason: null, node: null };
  return {
    match: {
      chosen: outcome === 'placed' ? (winner?.row.name ?? null) : null,
      summary: summarise(ranking, out, outcome),
      hosts: [
        ...ranking.ranked.map(({ row }) => ({ ...row, parts: row.parts.filter(({ name }) => name !== 'idleness') })),
        ...out,
      ],
      ...{ outcome, funnel, at },
      slurm: {
        ...unheard,
        partition: partitionName,
        flags,
        preferred: preferred ? compressNodeNames([...preferred]) : null,
      },
    },
    // How much the cluster's default is, only the node knows.
    allocation: job.allocation.memoryFrom === 'default' ? { ...job.allocation, memoryBytes: 0 } : job.allocation,
    unfit: listOf(isUnfit),
    lacksScore: judged.some(({ faults }) => faults.find(({ never }) => never)?.lacksScore),
    mostMemoryBytes: possible.filter(countsMemory).reduce((most, node) => Math.max(most, node.memoryBytes), 0),
  };
}
