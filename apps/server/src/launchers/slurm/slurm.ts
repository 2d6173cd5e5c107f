// The server's way to Slurm: its nodes, and the jobs that are submitted through it.
import type { Waiting } from '@scansion/pool/match';
import { withoutHidden } from '@scansion/pool/slurm';
import {
  type Job,
  type Match,
  type MatchEntry,
  messageOf,
  type SlurmCluster,
  type Submitted,
} from '@scansion/protocol';
import type { Tokens } from '../../access/tokens.ts';
import type { JobChange, Ledger } from '../../jobs/ledger.ts';
import type { Links } from '../../jobs/links.ts';
import type { Snapshot } from '../../jobs/snapshot.ts';
import { log } from '../../log.ts';
import type { Database } from '../../store/database.ts';
import { readMatch } from '../../store/read-matches.ts';
import type { StoredSubmission } from '../../store/records.ts';
import { placedOn } from './apply-report.ts';
import { askSlurm } from './client.ts';
import { Follower } from './follower.ts';
import { NODES_FRESH_MS, Nodes } from './nodes.ts';
import { runOf } from './progress.ts';
import { Sbatch, type Site, slurmNameOf } from './sbatch.ts';
import { BENCHMARK_LABEL, Scores } from './scores.ts';

interface Parts {
  database: Database;
  ledger: Ledger;
  links: Links;
  tokens: Tokens;
  site: Site;
  /** Tells those who watch the hosts to read them again. */
  announce(): void;
}

export class Slurm {
  readonly scores: Scores;
  readonly #parts: Parts;
  readonly #nodes = new Nodes();
  readonly #sbatch: Sbatch;
  readonly #follower: Follower;
  readonly #retrying = new Set<string>();
  #timer: NodeJS.Timeout | undefined;

  private constructor(parts: Parts, scores: Scores) {
    this.#parts = parts;
    this.scores = scores;
    this.#sbatch = new Sbatch(parts.site, parts.tokens);
    this.#follower = new Follower(parts.database, parts.ledger, this.#sbatch, this.#nodes);
  }

  static async load(parts: Parts): Promise<Slurm> {
    return new Slurm(parts, await Scores.load(parts.database, parts.site));
  }

  /** `url` is where the nodes reach the server. */
  start(url: string): void {
    const { ledger, links, announce } = this.#parts;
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
  get cluster(): SlurmCluster | null {
    if (!this.#nodes.isInUse) return null;
    void this.#nodes.refresh();
    const whole = this.#withOurs(this.#nodes.latest);
    // A hidden partition is listed once it has a job or a score of ours.
    const shown = new Set(withoutHidden(whole).nodes);
    const used = whole.nodes.filter(
      (node) => !shown.has(node) && node.jobs.length + node.benchmarks.results.length > 0,
    );
    return withoutHidden(
      whole,
      used.flatMap(({ partitions }) => partitions),
    );
  }

  /** The jobs in Slurm's queue, for the feed of matches. */
  get waiting(): Omit<MatchEntry, 'state'>[] {
    return [...this.#parts.ledger.queued.values()].flatMap(({ job: { id, name, headline, submission }, pool }) => {
      if (!submission || !pool?.slurm || pool.slurm.node) return [];
      const { allocation, submittedAt: at } = submission;
      return { job: id, name, allocation, chosen: null, outcome: 'waiting', summary: headline.text, funnel: [], at };
    });
  }

  async freshCluster(): Promise<SlurmCluster | null> {
    if (this.#nodes.isInUse) await this.#nodes.refresh();
    return this.cluster;
  }

  async demandCluster(): Promise<SlurmCluster> {
    return this.#withOurs(await this.#nodes.demand());
  }

  /** With no owner, it is a dry run. */
  async submit(
    job: Waiting,
    origin: StoredSubmission,
    owner?: string,
  ): Promise<Pick<Submitted, 'match' | 'allocation'>> {
    const { sender } = this.#follower;
    const cluster = await this.demandCluster();
    const plan = await sender.plan(job, cluster, owner === undefined);
    const { match, allocation } = plan;
    if (owner === undefined) return { match, allocation };
    try {
      const jobId = await sender.send(job, origin.from, plan, cluster, {
        origin,
        owner,
        startedAt: origin.submittedAt,
      });
      return { match: { ...match, chosen: null, slurm: { ...match.slurm, jobId } }, allocation };
    } finally {
      this.#follower.nudge();
    }
  }

  /** Call it once the job is marked as cancelled. If Slurm is away, it is told when it is back. */
  cancel({ job, pool }: Snapshot): void {
    const { slurm, placement } = pool ?? {};
    if (placement) this.#sbatch.files(placement.starter).claim('nobody');
    const filters = [`--user=${process.getuid?.()}`, `--name=${slurmNameOf(job.name)}`];
    if (slurm?.jobId) void askSlurm('scancel', ['--quiet', ...filters, slurm.jobId]).catch(() => {});
    this.#follower.nudge();
  }

  /** Our ranking, with Slurm's side of it. */
  async describe({ job, head, pool }: Snapshot): Promise<Partial<Job>> {
    const ranking = await readMatch(this.#parts.database, head.key);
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

  #withOurs(cluster: SlurmCluster): SlurmCluster {
    const { running, queued } = this.#parts.ledger;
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
    const snapshot = ended ?? this.#parts.ledger.active(id);
    if (!snapshot?.pool?.slurm) return;
    if (ended?.job.labels[BENCHMARK_LABEL]) void this.scores.collect();
    const isHeldBack = snapshot.job.state === 'running' && snapshot.openStarters.length === 0;
    if (isHeldBack || moved) this.#follower.nudge();
    if (moved || snapshot.job.state === 'queued') this.#parts.announce();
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
