// The benchmark scores of a batch system's hosts. Each host gets an ordinary job, whose scores come to lie in the home
// as files. The server moves them into the store.
import { readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { loadScores, type NodePlan } from '@scansion/agent/scores';
import { attempt } from '@scansion/procfs';
import { type ClusterHost, type Job, messageOf } from '@scansion/protocol';
import type { BenchmarkResult } from '@scansion/protocol/schemas';
import { log } from '../../log.ts';
import type { Database } from '../../store/database.ts';
import { readNamed, writeNamed } from '../../store/named-rows.ts';

/** Such a job's label, which names its node. */
export const BENCHMARK_LABEL = 'benchmark-of';

export class Scores {
  readonly #database: Database;
  /** It has a folder for each host. */
  readonly directory: string;
  readonly #prefix: string;
  readonly #byNode: Map<string, BenchmarkResult[]>;

  private constructor(database: Database, directory: string, prefix: string, byNode: Map<string, BenchmarkResult[]>) {
    this.#database = database;
    this.directory = directory;
    this.#prefix = prefix;
    this.#byNode = byNode;
  }

  /** `prefix` keeps its hosts' names apart from another batch system's in the store. */
  static async load(database: Database, directory: string, prefix: string): Promise<Scores> {
    const scores = new Scores(database, directory, prefix, await readNamed(database, 'node_scores'));
    await scores.collect();
    return scores;
  }

  /** The files' scores count at once. A file stays until the store has its score. It never rejects. */
  async collect(): Promise<void> {
    const nodes = attempt(() => readdirSync(this.directory)) ?? [];
    await Promise.all(nodes.map((node) => this.#collectFrom(node)));
  }

  /** `jobs` are the active jobs that measure this node. */
  of(node: string, jobs: Job[]): ClusterHost['benchmarks'] {
    const due = jobs.flatMap(({ command }) => plannedIn(command));
    return { results: this.#byNode.get(this.#prefix + node) ?? [], running: null, due: [...new Set(due)] };
  }

  async #collectFrom(node: string): Promise<void> {
    const directory = join(this.directory, node);
    try {
      const fresh = loadScores(directory);
      if (fresh.length === 0) return;
      const byName = new Map(
        [...(this.#byNode.get(this.#prefix + node) ?? []), ...fresh].map((result) => [result.name, result]),
      );
      this.#byNode.set(this.#prefix + node, [...byName.values()]);
      await writeNamed(this.#database, 'node_scores', this.#prefix + node, [...byName.values()]);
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
