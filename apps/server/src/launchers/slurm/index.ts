// The server's way to Slurm: its nodes, and the jobs that are submitted through it.
import { join } from 'node:path';
import { findInputs } from '@scansion/agent/job-files';
import { withoutHidden } from '@scansion/pool/slurm';
import type { Job, JobSpec, Match, SlurmCluster, SlurmRun } from '@scansion/protocol';
import type { JobChange } from '../../jobs/ledger.ts';
import type { Snapshot } from '../../jobs/snapshot.ts';
import { readMatch } from '../../store/read-matches.ts';
import { placedOn } from '../batch/attempts.ts';
import { BatchLauncher } from '../batch/batch-launcher.ts';
import { benchmarkHosts } from '../batch/benchmarking.ts';
import { Scores } from '../batch/scores.ts';
import type {
  Address,
  Asked,
  BenchmarkMeans,
  BenchmarkRequest,
  LauncherContext,
  LauncherKind,
  NewJob,
  Plan,
} from '../launcher.ts';
import { allocation } from './allocation.ts';
import { askSlurm } from './client.ts';
import { Follower } from './follower.ts';
import { makeReading } from './nodes.ts';
import { batchRunOf, runOf, tracker } from './progress.ts';
import { Sbatch, slurmNameOf } from './sbatch.ts';

/** The runner's own limit on an application benchmark, and a margin. */
const MINUTES = { each: 5, more: 10 };

const withRun = (match: Match, slurm: SlurmRun): Match => ({ ...match, slurm, batch: batchRunOf(slurm) });

class Slurm extends BatchLauncher<SlurmCluster> {
  readonly #sbatch: Sbatch;
  readonly #follower: Follower;

  constructor(context: LauncherContext, scores: Scores) {
    super('slurm', context, makeReading(), scores);
    this.#sbatch = new Sbatch(context);
    this.#follower = new Follower(context, this.#sbatch, this.reading);
  }

  override start(address: Address): void {
    const { ledger, links } = this.context;
    this.#sbatch.address = address;
    super.start(address);
    links.on('changed', (id) => ledger.active(id)?.pool?.slurm && this.#follower.nudge());
    this.#follower.nudge();
  }

  override close(): void {
    super.close();
    this.#follower.close();
  }

  listHosts() {
    const whole = this.lastKnown();
    if (!whole) return { slurm: null };
    // A hidden partition is listed once it has a job or a score of ours.
    const shown = new Set(withoutHidden(whole).nodes);
    const used = whole.nodes.filter(
      (node) => !shown.has(node) && node.jobs.length + node.benchmarks.results.length > 0,
    );
    const partitions = used.flatMap((node) => node.partitions);
    return { slurm: withoutHidden(whole, partitions) };
  }

  /** The nodes share our files. */
  async findInputs({ command }: JobSpec, directory: string | null) {
    return findInputs(command, directory);
  }

  async submit(job: Asked, created?: NewJob): Promise<Plan> {
    const { sender } = this.#follower;
    const cluster = await this.#demandCluster();
    const plan = await sender.plan(job, cluster, !created);
    const { match, allocation } = plan;
    if (!created) return { match: withRun(match, match.slurm), allocation };
    const jobId = await sender.send({ job, created }, plan, cluster).finally(() => this.#follower.nudge());
    return { match: withRun({ ...match, chosen: null }, { ...match.slurm, jobId }), allocation };
  }

  async submitArray(jobs: { job: Asked; created: NewJob }[]): Promise<boolean> {
    return this.#follower.sender.sendArray(jobs, await this.#demandCluster()).finally(() => this.#follower.nudge());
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
    const ranking = await readMatch(this.context.database, head.key);
    if (!ranking || !pool?.slurm) return {};
    const node = pool.slurm.node ?? (job.host || null);
    const waits = job.state === 'queued' && pool.slurm.reason ? `It waits in Slurm (${pool.slurm.reason}). ` : '';
    const placed: Match = node
      ? placedOn('slurm', ranking, node)
      : { ...ranking, outcome: 'waiting', summary: `${waits}${ranking.summary}` };
    const match = withRun(placed, { ...runOf(pool.slurm), node });
    const { problem } = this.#follower;
    if (job.state !== 'queued' || !problem) return { match };
    return { match, connected: false, headline: { text: `Slurm is out of touch. ${problem}`, tone: 'warning' } };
  }

  async runBenchmarks(asked: BenchmarkRequest, means: BenchmarkMeans) {
    const { partition } = asked;
    return benchmarkHosts(asked, means, {
      name: 'slurm',
      nodes: withoutHidden(await this.#demandCluster(), partition?.split(',')).nodes,
      fieldsFor: (node, plan) => ({
        command: [
          process.execPath,
          this.context.site.commandPath,
          'measure-node',
          join(this.scores.directory, node),
          JSON.stringify(plan),
        ],
        slurm: { partition, time: MINUTES.more + MINUTES.each * plan.applications.length },
      }),
    });
  }

  protected notice(snapshot: Snapshot, { moved, ended }: JobChange): void {
    if (ended) this.#follower.noteEnd(ended);
    const isHeldBack = snapshot.job.state === 'running' && snapshot.openStarters.length === 0;
    if (isHeldBack || moved) this.#follower.nudge();
  }

  async #demandCluster(): Promise<SlurmCluster> {
    return this.withOurs(await this.reading.demand());
  }
}

export const kind: LauncherKind = {
  tracker,
  allocation,
  load: async (context) =>
    new Slurm(context, await Scores.load(context.database, join(context.site.home, 'slurm', 'scores'), '')),
};
