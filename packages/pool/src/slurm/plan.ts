// What to ask of Slurm for one job. Requirements rule nodes out, and the ranking picks the partition and the nodes that
// get the first offer. When it starts, and on which of those, is Slurm's to decide.
import type { ClusterHost, Match, SlurmCluster, SlurmPartition, SlurmRun } from '@scansion/protocol';
import { type Judged, judge } from '../cluster/judge.ts';
import { type BatchPlan, fitAllocation, isPossible, rank, verdictOn } from '../cluster/verdict.ts';
import { compileRequirement, partsOf } from '../match/expressions.ts';
import type { Ranking } from '../match/ranking.ts';
import { taskCountOf, type Waiting } from '../match/waiting.ts';
import { conditionsOf, type Reserved } from './conditions.ts';
import { flagsFor } from './flags.ts';
import { withoutHidden } from './nodes.ts';
import { compressNodeNames } from './notation.ts';

/** Benchmarks differ by this much on equal machines. */
const AS_FAST = 0.9;

export interface SlurmPlan extends BatchPlan {
  match: Match & { slurm: SlurmRun };
  /** The nodes that must never run the job, as a host list. The flags exclude these and the less preferred. */
  unfit: string;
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

function ruleOut(judged: Judged[], holds: (node: ClusterHost) => boolean, reason: string): void {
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
  const isIn = (partition: string | null | undefined) => (node: ClusterHost) =>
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
  // The best nodes may be too few for a job of several tasks.
  const preferred = prefers && taskCountOf(asked.spec) === 1 ? preferredIn(ranking) : undefined;
  const listOf = (isListed: (one: Judged) => boolean) =>
    compressNodeNames(inside.filter(isListed).map(({ node }) => node.name));
  const excluded =
    possible.length === 0 ? '' : listOf((one) => (preferred ? !preferred.has(one.node.name) : isUnfit(one)));
  const flags = flagsFor(job, isRouted ? null : partitionName, partition);
  if (excluded) flags.push(`--exclude=${excluded}`);

  const verdict = verdictOn('slurm', { judged, ranking, needsHosts: conditions.length > 0 }, at);
  const { nodes = 1 } = asked.spec;
  if (possible.length > 0 && possible.length < nodes) {
    const summary = `The job asks for ${nodes} nodes, and only ${possible.length} of Slurm's could run it.`;
    verdict.match = { ...verdict.match, chosen: null, outcome: 'never', summary };
  }
  const tasks = taskCountOf(asked.spec);
  const room = possible.reduce((sum, { cores }) => sum + Math.floor(cores / job.allocation.cores), 0);
  if (possible.length >= nodes && room < tasks) {
    const summary = `The job asks for ${tasks} tasks, and Slurm's nodes for it hold ${room} of that size.`;
    verdict.match = { ...verdict.match, chosen: null, outcome: 'never', summary };
  }
  const unheard = { jobId: null, state: null, reason: null, node: null };
  const first = preferred ? compressNodeNames([...preferred]) : null;
  return {
    ...verdict,
    match: { ...verdict.match, slurm: { ...unheard, partition: partitionName, flags, preferred: first } },
    // How much the cluster's default is, only the node knows.
    allocation: job.allocation.memoryFrom === 'default' ? { ...job.allocation, memoryBytes: 0 } : job.allocation,
    unfit: listOf(isUnfit),
  };
}
