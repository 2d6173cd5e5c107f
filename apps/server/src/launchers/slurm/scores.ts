// Benchmarks on Slurm's nodes. Each node gets an ordinary job, which leaves its scores as files in the shared home.
// The server moves them into the store.
import { readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { loadScores, type NodePlan } from '@scansion/agent/scores';
import { attempt } from '@scansion/procfs';
import { type Job, messageOf, Refusal, type SlurmNode } from '@scansion/protocol';
import type { BenchmarkResult } from '@scansion/protocol/schemas';
import { log } from '../../log.ts';
import type { Database } from '../../store/database.ts';
import { readNamed, writeNamed } from '../../store/named-rows.ts';
import type { Site } from '../launcher.ts';

/** Such a job's label, which names its node. */
export const BENCHMARK_LABEL = 'benchmark-of';
const MOST_NODES = 64;
/** The runner's own limit on an application, and a margin. */
const MINUTES = { each: 5, more: 10 };

export class Scores {
  readonly #database: Database;
  readonly #site: Site;
  readonly #directory: string;
  readonly #byNode: Map<string, BenchmarkResult[]>;

  private constructor(database: Database, site: Site, byNode: Map<string, BenchmarkResult[]>) {
    this.#database = database;
    this.#site = site;
    this.#directory = join(site.home, 'slurm', 'scores');
    this.#byNode = byNode;
  }

  static async load(database: Database, site: Site): Promise<Scores> {
    const scores = new Scores(database, site, await readNamed(database, 'node_scores'));
    await scores.collect();
    return scores;
  }

  /** The files' scores count at once. A file stays until the store has its score. It never rejects. */
  async collect(): Promise<void> {
    const nodes = attempt(() => readdirSync(this.#directory)) ?? [];
    await Promise.all(nodes.map((node) => this.#collectFrom(node)));
  }

  /** `jobs` are the active jobs that measure this node. */
  of(node: string, jobs: Job[]): SlurmNode['benchmarks'] {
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

  async #collectFrom(node: string): Promise<void> {
    const directory = join(this.#directory, node);
    try {
      const fresh = loadScores(directory);
      if (fresh.length === 0) return;
      const byName = new Map([...(this.#byNode.get(node) ?? []), ...fresh].map((result) => [result.name, result]));
      this.#byNode.set(node, [...byName.values()]);
      await writeNamed(this.#database, 'node_scores', node, [...byName.values()]);
      // Another job may have replaced one meanwhile.
      const stored = loadScores(directory).filter((result) => isDeepStrictEqual(result, byName.get(result.name)));
      for (const { name } of stored) rmSync(join(directory, `${basename(name)}.json`), { force: true });
    } catch (error) {
      log.warn({ node, cause: messageOf(error) }, "Could not store a node's scores");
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
