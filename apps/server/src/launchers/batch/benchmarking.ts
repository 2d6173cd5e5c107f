// `benchmark run` on a batch system.
import type { NodePlan } from '@scansion/agent/scores';
import { CLUSTERS, type ClusterHost, type ClusterName, MICRO_BENCHMARKS, Refusal, takesJobs } from '@scansion/protocol';
import type { BenchmarkMeans, BenchmarkRequest } from '../launcher.ts';
import { BENCHMARK_LABEL } from './scores.ts';

/** The link to the server is measured by an agent, over its own socket. */
const MICRO: string[] = MICRO_BENCHMARKS.filter((name) => name !== 'link');
const MOST_HOSTS = 64;

interface Bench {
  name: ClusterName;
  nodes: ClusterHost[];
  /** The fields that make a job run `measure-node` for this host. Its command must end with the plan, as JSON. */
  fieldsFor(host: string, plan: NodePlan): Record<string, unknown>;
  /** Where what it fetches is to land. */
  from?: string;
}

/** Submits a job to each host that is up and has none under way, and answers with their ids. */
export async function benchmarkHosts(asked: BenchmarkRequest, { benchmarks, submit }: BenchmarkMeans, bench: Bench) {
  const { name, host, partition, cores = 1 } = asked;
  const { title, hostWord } = CLUSTERS[bench.name];
  const isMicro = name === 'micro' || MICRO_BENCHMARKS.some((each) => each === name);
  if (name !== undefined && !isMicro) benchmarks.demand(name);
  const applications = benchmarks.list().filter((each) => each.name === (name ?? each.name));
  const micro = name === undefined || isMicro ? MICRO : [];
  const wanted = [...micro, ...applications.map((each) => each.name)];
  const nodes = bench.nodes.filter(
    (node) => node.name === (host ?? node.name) && (partition === undefined || node.partitions.includes(partition)),
  );
  if (nodes.length === 0)
    throw new Refusal('not-found', `${title} has no such ${hostWord}. "scansion hosts" lists them.`);
  const open = nodes.filter(takesJobs);
  const undone = open.filter(({ benchmarks: { due } }) => !wanted.every((each) => due.includes(each)));
  if (undone.length === 0) {
    const cause = open.length === 0 ? 'are down or drained' : 'have a job for this already';
    throw new Refusal('conflict', `Those ${hostWord}s ${cause}. "scansion benchmark list" shows them.`);
  }
  if (undone.length > MOST_HOSTS) {
    const fix = 'Choose with --host or --partition.';
    throw new Refusal('too-large', `That would be ${undone.length} jobs, and ${MOST_HOSTS} is the most. ${fix}`);
  }
  const jobs: string[] = [];
  for (const node of undone) {
    const job = {
      name: `benchmark ${node.name}`,
      require: `host.name == ${JSON.stringify(node.name)}`,
      labels: { [BENCHMARK_LABEL]: node.name },
      cores,
      memory: applications.length > 0 ? undefined : '512M',
      ...bench.fieldsFor(node.name, { micro, applications }),
    };
    const id = await submit(job, bench.from);
    if (id !== null) jobs.push(id);
  }
  return { jobs };
}
