// Follows every job that was sent to Slurm, until it has ended. Slurm is asked only what no starter can tell, and with
// one squeue for all. A launch's order stays on disk meanwhile, so a server that restarts takes up where it left off.
import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { LaunchFiles } from '@scansion/agent/records';
import { endingIn, readSightings, SIGHTING_FORMAT, type Sighting } from '@scansion/pool/slurm';
import { type LaunchOrder, messageOf, Refusal, type SlurmCluster } from '@scansion/protocol';
import type { Ledger } from '../../jobs/ledger.ts';
import type { Links } from '../../jobs/links.ts';
import type { Snapshot } from '../../jobs/snapshot.ts';
import { Allowance } from '../../limits/allowance.ts';
import { log } from '../../log.ts';
import type { Reader } from '../../store/transaction.ts';
import type { Reading } from '../batch/reading.ts';
import type { LauncherContext } from '../launcher.ts';
import { hear, settle } from './apply-report.ts';
import { askSlurm } from './client.ts';
import { Pacer } from './pacer.ts';
import { advance, hasSlurmEnded, widened } from './progress.ts';
import type { Sbatch } from './sbatch.ts';
import { Sender } from './sender.ts';

/** How long the best-ranked nodes have a waiting job to themselves. */
const PREFERENCE_MS = 10_000;
/** However much happens, squeue is called once in this many seconds, after a burst of a few. */
const SQUEUE = { everySeconds: 10, burst: 12 };

export class Follower {
  readonly sender: Sender;
  /** Why Slurm did not answer the last time. */
  problem: string | null = null;
  readonly #orders = new Map<string, LaunchOrder>();
  readonly #pacer = new Pacer(() => this.#look());
  readonly #calls = new Allowance(1 / SQUEUE.everySeconds, SQUEUE.everySeconds * SQUEUE.burst);
  /** By starter, the jobs that have just ended by themselves. */
  readonly #ended = new Map<string, Snapshot>();
  readonly #links: Links;
  readonly #reader: Reader;
  readonly #ledger: Ledger;
  readonly #sbatch: Sbatch;
  readonly #nodes: Reading<SlurmCluster>;

  constructor({ database, ledger, links }: LauncherContext, sbatch: Sbatch, nodes: Reading<SlurmCluster>) {
    this.#reader = database;
    this.#links = links;
    this.#ledger = ledger;
    this.#sbatch = sbatch;
    this.#nodes = nodes;
    this.sender = new Sender(ledger, sbatch, (order) => this.#orders.set(order.starter, order));
    if (!existsSync(sbatch.directory)) return;
    for (const files of LaunchFiles.listOpen(sbatch.directory)) {
      const order = files.load()?.order;
      if (order) this.#orders.set(order.starter, order);
    }
    LaunchFiles.prune(sbatch.directory, (starter) => this.#orders.has(starter));
  }

  nudge(): void {
    this.#nodes.expire();
    if (this.#orders.size > 0) this.#pacer.nudge();
  }

  noteEnd(snapshot: Snapshot): void {
    const { job, pool, offsets } = snapshot;
    const starter = pool?.placement?.starter ?? '';
    const isOwnEnd = (job.state === 'succeeded' || job.state === 'failed') && offsets.length > 0;
    if (isOwnEnd && this.#orders.has(starter)) this.#ended.set(starter, snapshot);
  }

  close(): void {
    this.#pacer.close();
  }

  async #look(): Promise<boolean> {
    // One that is sent while squeue runs is missing from its answer.
    const sent = [...this.#orders.values()].filter(({ starter }) => !this.sender.underWay.has(starter));
    const known = new Map(sent.map((order) => [order, this.#seenByStarter(order)]));
    const orders = sent.filter((order) => !known.get(order));
    await Promise.allSettled([...known].map(([order, sighting]) => sighting && this.#update(order, sighting)));
    if (orders.length > 0 && !this.#calls.take()) this.#pacer.nudge();
    else if (orders.length > 0) await this.#ask(orders);
    return this.#orders.size > 0;
  }

  /** What squeue would say of a job whose starter is in touch, or has told of its end. */
  #seenByStarter({ job: id, starter }: LaunchOrder): Sighting | undefined {
    const ended = this.#ended.get(starter);
    const { job, pool } = ended ?? this.#ledger.running.get(id) ?? {};
    const jobId = pool?.slurm?.jobId;
    if (!job?.slurm?.partition || !jobId || pool.isCancelled || !(ended || this.#links.get(id, starter)))
      return undefined;
    const ending =
      ended && (endingIn(this.#sbatch.files(starter).readLastWords()) ?? (job.exitCode ? 'FAILED' : 'COMPLETED'));
    const state = ending ?? 'RUNNING';
    return { jobId, state, exitCode: job.exitCode ?? 0, partition: job.slurm.partition, node: job.host, reason: null };
  }

  async #ask(orders: LaunchOrder[]): Promise<void> {
    const user = `--user=${process.getuid?.()}`;
    try {
      const listing = await askSlurm('squeue', [
        user,
        '--all',
        '--array',
        '--states=all',
        '--noheader',
        `--Format=${SIGHTING_FORMAT}`,
      ]);
      this.problem = null;
      const sightings = readSightings(listing);
      const unwanted = await Promise.all(orders.map((order) => this.#update(order, sightings.get(order.starter))));
      if (unwanted.flat().length > 0) await askSlurm('scancel', [user, '--quiet', ...unwanted.flat()]);
      await this.#widen(orders);
    } catch (error) {
      if (this.problem !== messageOf(error)) log.warn({ cause: messageOf(error) }, "Could not follow Slurm's jobs");
      this.problem = messageOf(error);
      await Promise.allSettled(orders.map((order) => settle(this.#ledger, order, this.#sbatch.files(order.starter))));
    }
  }

  /** Answers with Slurm's id, if Slurm has yet to be told to cancel the job. */
  async #update(order: LaunchOrder, sighting: Sighting | undefined): Promise<string[]> {
    const files = this.#sbatch.files(order.starter);
    const { pool, openStarters, job } = this.#ledger.active(order.job) ?? {};
    const before = pool?.placement?.starter === order.starter ? pool.slurm : undefined;
    if (before?.jobId === null && !sighting && !files.readHolder()) {
      // The server stopped between the commit and sbatch.
      await this.sender.hand([order], before.flags, this.#nodes.latest).catch(() => {});
      return [];
    }
    const stderr = sighting?.state === 'PENDING' || sighting?.state === 'RUNNING' ? '' : files.readLastWords();
    const isHeldBack = job?.state === 'running' && openStarters?.length === 0;
    const isSame = before && !isHeldBack && isDeepStrictEqual(before, advance(before, sighting, stderr));
    const isWanted = isSame
      ? !pool?.isCancelled
      : await hear(this.#ledger, this.#reader, order, sighting, stderr).catch((error) => {
          if (error instanceof Refusal && error.code === 'not-found') return false;
          throw error;
        });
    if (sighting && !hasSlurmEnded(sighting))
      return isWanted || sighting.state === 'COMPLETING' ? [] : [sighting.jobId];
    files.close();
    this.#orders.delete(order.starter);
    this.#ended.delete(order.starter);
    this.#nodes.expire();
    return [];
  }

  /** A job must not wait for the best node while another could run it. Jobs that exclude the same nodes share a call. */
  async #widen(orders: LaunchOrder[]): Promise<void> {
    const byUnfit = new Map<string, { id: string; jobId: string }[]>();
    for (const { job: id } of orders) {
      const { job, pool } = this.#ledger.queued.get(id) ?? {};
      const { preferred, state, jobId, unfit = '' } = pool?.slurm ?? {};
      const waitedMs = Date.now() - (job?.submission?.attempts.at(-1)?.at ?? 0);
      if (!preferred || !jobId || state !== 'PENDING' || waitedMs < PREFERENCE_MS) continue;
      if (!byUnfit.get(unfit)?.push({ id, jobId })) byUnfit.set(unfit, [{ id, jobId }]);
    }
    for (const [unfit, jobs] of byUnfit) {
      const ids = jobs.map(({ jobId }) => jobId).join(',');
      await askSlurm('scontrol', ['update', `JobId=${ids}`, `ExcNodeList=${unfit}`]);
      const widen = ({ id }: { id: string }) =>
        this.#ledger.edit(id, (draft) => {
          const { submission } = draft.record;
          if (submission?.slurm) submission.slurm = widened(submission.slurm);
          draft.touch();
        });
      await Promise.all(jobs.map(widen));
    }
  }
}
