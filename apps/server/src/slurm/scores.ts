// Benchmarks on Slurm's nodes. Each node gets an ordinary job, which leaves its scores in the shared home.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { loadScores, type NodePlan } from '@scansion/agent/scores';
import { type Job, Refusal, type SlurmNode } from '@scansion/protocol';
import type { BenchmarkResult } from '@scansion/protocol/schemas';
import type { Site } from './sbatch.ts';

/** Such a job's label, which names its node. */
export const BENCHMARK_LABEL = 'benchmark-of';
const MOST_NODES = 64;
/** The runner's own limit on an application, and a margin. */
const MINUTES = { each: 5, more: 10 };

export class Scores {
  readonly #site: Site;
  readonly #directory: string;
  #byNode: Map<string, BenchmarkResult[]> | undefined;

  constructor(site: Site) {
    this.#site = site;
    this.#directory = join(site.home, 'slurm', 'scores');
  }

  expire(): void {
    this.#byNode = undefined;
  }

  /** `jobs` are the active jobs that measure this node. */
  of(node: string, jobs: Job[]): SlurmNode['benchmarks'] {
    this.#byNode ??= this.#load();
    const due = jobs.flatMap(({ command }) => plannedIn(command));
    return { results: this.#byNode.get(node) ?? [], running: null, due: [...new Set(due)] };
  }

  /** The fields of a job for each node. */
  jobsFor(
    nodes: SlurmNode[],
    plan: NodePlan,
    { cores, partition }: { cores: number; partition: string | undefined },
  ): Record<string, unknown>[] {
    if (nodes.length > MOST_NODES) {
      throw new Refusal(
        'too-large',
        `That would be ${nodes.length} jobs, and ${MOST_NODES} is the most. Choose with --host or --partition.`,
      );
    }
    return nodes.map(({ name }) => ({
      name: `benchmark ${name}`,
      command: [
        process.execPath,
        this.#site.commandPath,
        'measure-node',
        join(this.#directory, name),
        JSON.stringify(plan),
      ],
      require: `host.name == ${JSON.stringify(name)}`,
      labels: { [BENCHMARK_LABEL]: name },
      slurm: { partition, time: MINUTES.more + MINUTES.each * plan.applications.length },
      cores,
      memory: plan.applications.length > 0 ? undefined : '512M',
    }));
  }

  #load(): Map<string, BenchmarkResult[]> {
    try {
      return new Map(readdirSync(this.#directory).map((node) => [node, loadScores(join(this.#directory, node))]));
    } catch {
      return new Map();
    }
  }
}

/** The benchmarks that a job runs. Anybody may give a job the label, so its command may hold no plan. */
function plannedIn(command: string[]): string[] {
  try {
    const { micro, applications }: NodePlan = JSON.parse(command.at(-1) ?? '');
    return [...micro, ...applications.map(({ name }) => name)];
  } catch {
    return [];
  }
}
