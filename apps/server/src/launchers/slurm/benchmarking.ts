// `benchmark run --on slurm`.
import { withoutHidden } from '@scansion/pool/slurm';
import { MICRO_BENCHMARKS, Refusal, type SlurmCluster } from '@scansion/protocol';
import type { BenchmarkMeans, BenchmarkRequest } from '../launcher.ts';
import type { Scores } from './scores.ts';

/** The link to the server is measured by an agent, over its own socket. */
const MICRO: string[] = MICRO_BENCHMARKS.filter((name) => name !== 'link');

/** Submits a job to each node that is up and has none under way, and answers with their ids. */
export async function benchmarkNodes(
  asked: BenchmarkRequest,
  { benchmarks, submit }: BenchmarkMeans,
  slurm: { scores: Scores; demandCluster(): Promise<SlurmCluster> },
) {
  const { name, host, partition, cores = 1 } = asked;
  const isMicro = name === 'micro' || MICRO_BENCHMARKS.some((each) => each === name);
  if (name !== undefined && !isMicro) benchmarks.demand(name);
  const applications = benchmarks.list().filter((each) => each.name === (name ?? each.name));
  const micro = name === undefined || isMicro ? MICRO : [];
  const wanted = [...micro, ...applications.map((each) => each.name)];
  const nodes = withoutHidden(await slurm.demandCluster(), partition?.split(',')).nodes.filter(
    (node) => node.name === (host ?? node.name) && (partition === undefined || node.partitions.includes(partition)),
  );
  if (nodes.length === 0) throw new Refusal('not-found', 'Slurm has no such node. "scansion hosts" lists them.');
  const open = nodes.filter(({ state, draining }) => state !== 'down' && !draining);
  const undone = open.filter(({ benchmarks: { due } }) => !wanted.every((each) => due.includes(each)));
  if (undone.length === 0) {
    const cause = open.length === 0 ? 'are down or drained' : 'have a job for this already';
    throw new Refusal('conflict', `Those nodes ${cause}. "scansion benchmark list" shows them.`);
  }
  const jobs: string[] = [];
  for (const job of slurm.scores.jobsFor(undone, { micro, applications }, { cores, partition })) {
    const id = await submit(job);
    if (id !== null) jobs.push(id);
  }
  return { jobs };
}
