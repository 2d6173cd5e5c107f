// The server's way to Slurm: its nodes, and the jobs that are submitted through it.
import { findInputs } from '@scansion/agent/job-files';
import type { Waiting } from '@scansion/pool/match';
import { withoutHidden } from '@scansion/pool/slurm';
import { type Job, type JobSpec, type Match, messageOf, type SlurmCluster } from '@scansion/protocol';
import type { JobChange } from '../../jobs/ledger.ts';
import type { Snapshot } from '../../jobs/snapshot.ts';
import { log } from '../../log.ts';
import { readMatch } from '../../store/read-matches.ts';
import type {
  BenchmarkMeans,
  BenchmarkRequest,
  Launcher,
  LauncherContext,
  LauncherKind,
  NewJob,
  Plan,
} from '../launcher.ts';
import { allocation } from './allocation.ts';
import { placedOn } from './apply-report.ts';
import { benchmarkNodes } from './benchmarking.ts';
import { askSlurm } from './client.ts';
import { Follower } from './follower.ts';
import { NODES_FRESH_MS, Nodes } from './nodes.ts';
import { runOf, tracker } from './progress.ts';
import { Sbatch, slurmNameOf } from './sbatch.ts';
import { BENCHMARK_LABEL, Scores } from './scores.ts';

class Slurm implements Launcher {
  readonly scores: Scores;
  readonly #context: LauncherContext;
  readonly #nodes = new Nodes();
  readonly #sbatch: Sbatch;
  readonly #follower: Follower;
  readonly #retrying = new Set<string>();
  #timer: NodeJS.Timeout | undefined;

  constructor(context: LauncherContext, scores: Scores) {
    this.#context = context;
    this.scores = scores;
    this.#sbatch = new Sbatch(context.site, context.tokens);
    this.#follower = new Follower(context.database, context.ledger, this.#sbatch, this.#nodes);
  }

  start(url: string): void {
    const { ledger, links, announce } = this.#context;
    this.#sbatch.url = url;
    this.#nodes.on('changed', announce);
    this.#timer = setInterval(() => this.#nodes.isInUse && announce(), NODES_FRESH_MS / 2);
    ledger.on('changed', (change) => this.#notice(change));
    links.on('changed', (id) => ledger.active(id)?.pool?.slurm && this.#follower.nudge());
    for (const snapshot of ledger.queued.values()) void this.#retry(snapshot);
    this.#follower.nudge();
  }

  close(): void {
    clearInterval(this.#timer);
    this.#follower.close();
  }

  /** As last read. A reading that is too old is renewed, and `announce` tells when. */
  listHosts() {
    if (!this.#nodes.isInUse) return { slurm: null };
    void this.#nodes.refresh();
    const whole = this.#withOurs(this.#nodes.latest);
    // A hidden partition is listed once it has a job or a score of ours.
    const shown = new Set(withoutHidden(whole).nodes);
    const used = whole.nodes.filter(
      (node) => !shown.has(node) && node.jobs.length + node.benchmarks.results.length > 0,
    );
    const partitions = used.flatMap((node) => node.partitions);
    return { slurm: withoutHidden(whole, partitions) };
  }

  listWaiting(most: number) {
    const all = [...this.#context.ledger.queued.values()].flatMap(
      ({ job: { id, name, headline, submission }, pool }) => {
        if (!submission || !pool?.slurm || pool.slurm.node) return [];
        const { allocation, submittedAt: at } = submission;
        return {
          job: id,
          name,
          allocation,
          chosen: null,
          outcome: 'waiting' as const,
          summary: headline.text,
          funnel: [],
          at,
        };
      },
    );
    return { count: all.length, first: all.slice(0, most) };
  }

  async refreshHosts(): Promise<void> {
    if (this.#nodes.isInUse) await this.#nodes.refresh();
  }

  async demandCluster(): Promise<SlurmCluster> {
    return this.#withOurs(await this.#nodes.demand());
  }

  /** The nodes share our files. */
  async findInputs({ command }: JobSpec, directory: string | null) {
    return findInputs(command, directory);
  }

  async submit(job: Waiting, created?: NewJob): Promise<Plan> {
    const { sender } = this.#follower;
    const cluster = await this.demandCluster();
    const plan = await sender.plan(job, cluster, !created);
    const { match, allocation } = plan;
    if (!created) return { match, allocation };
    try {
      const jobId = await sender.send(job, created.origin.from, plan, cluster, created);
      return { match: { ...match, chosen: null, slurm: { ...match.slurm, jobId } }, allocation };
    } finally {
      this.#follower.nudge();
    }
  }

  /** If Slurm is away, it is told when it is back. */
  cancel({ job, pool }: Snapshot): void {
    const { slurm, placement } = pool ?? {};
    if (placement) this.#sbatch.files(placement.starter).claim('nobody');
    const filters = [`--user=${process.getuid?.()}`, `--name=${slurmNameOf(job.name)}`];
    if (slurm?.jobId) void askSlurm('scancel', ['--quiet', ...filters, slurm.jobId]).catch(() => {});
    this.#follower.nudge();
  }

  /** Our ranking, with Slurm's side of it. */
  async describe({ job, head, pool }: Snapshot): Promise<Partial<Job>> {
    const ranking = await readMatch(this.#context.database, head.key);
    if (!ranking || !pool?.slurm) return {};
    const node = pool.slurm.node ?? (job.host || null);
    const waits = job.state === 'queued' && pool.slurm.reason ? `It waits in Slurm (${pool.slurm.reason}). ` : '';
    const placed: Match = node
      ? placedOn(ranking, node)
      : { ...ranking, outcome: 'waiting', summary: `${waits}${ranking.summary}` };
    const match = { ...placed, slurm: { ...runOf(pool.slurm), node } };
    const { problem } = this.#follower;
    if (job.state !== 'queued' || !problem) return { match };
    return { match, connected: false, headline: { text: `Slurm is out of touch. ${problem}`, tone: 'warning' } };
  }

  runBenchmarks(asked: BenchmarkRequest, means: BenchmarkMeans) {
    return benchmarkNodes(asked, means, this);
  }

  #withOurs(cluster: SlurmCluster): SlurmCluster {
    const { running, queued } = this.#context.ledger;
    const ours = [...running.values(), ...queued.values()].filter(({ pool }) => pool?.slurm);
    const measuring = ours.map(({ job }) => job).filter(({ labels }) => labels[BENCHMARK_LABEL]);
    const placed = ours.filter(({ job }) => job.host);
    const nodes = cluster.nodes.map((node) => ({
      ...node,
      jobs: placed.flatMap(({ job: { id, name, host }, pool }) => {
        const { cores = 0, memoryBytes = 0 } = pool?.placement ?? {};
        return host === node.name ? { id, name, cores, memoryBytes } : [];
      }),
      benchmarks: this.scores.of(
        node.name,
        measuring.filter(({ labels }) => labels[BENCHMARK_LABEL] === node.name),
      ),
    }));
    return { ...cluster, nodes };
  }

  #notice({ id, moved, ended }: JobChange): void {
    const snapshot = ended ?? this.#context.ledger.active(id);
    if (!snapshot?.pool?.slurm) return;
    if (ended?.job.labels[BENCHMARK_LABEL]) void this.scores.collect();
    const isHeldBack = snapshot.job.state === 'running' && snapshot.openStarters.length === 0;
    if (isHeldBack || moved) this.#follower.nudge();
    if (moved || snapshot.job.state === 'queued') this.#context.announce();
    void this.#retry(snapshot);
  }

  /** A job that died of memory is back in the queue with more, and no placement. */
  async #retry({ job: { id, state, submission }, pool }: Snapshot): Promise<void> {
    if (state !== 'queued' || !submission || !pool?.slurm || pool.placement || this.#retrying.has(id)) return;
    const { sender } = this.#follower;
    this.#retrying.add(id);
    try {
      const [job, cluster] = [{ id, ...submission }, await this.demandCluster()];
      await sender.send(job, pool.from, await sender.plan(job, cluster, false), cluster);
    } catch (error) {
      await sender.fail(id, messageOf(error)).catch(() => log.warn({ job: id }, 'Could not send a job to Slurm again'));
    } finally {
      this.#retrying.delete(id);
      this.#follower.nudge();
    }
  }
}

export const kind: LauncherKind = {
  tracker,
  allocation,
  load: async (context) => new Slurm(context, await Scores.load(context.database, context.site)),
};
