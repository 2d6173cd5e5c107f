// What the launchers of all batch systems do alike: list hosts with our jobs and scores, and try again with more memory.
import { type Cluster, type ClusterName, type HostList, type Job, messageOf, withGpus } from '@scansion/protocol';
import { trackerOf } from '../../jobs/launcher-hooks.ts';
import type { JobChange } from '../../jobs/ledger.ts';
import type { Snapshot } from '../../jobs/snapshot.ts';
import { log } from '../../log.ts';
import type { Address, Asked, Launcher, LauncherContext, NewJob, Plan } from '../launcher.ts';
import { errandOf, failJob, waitingEntryOf } from '../orders.ts';
import { FRESH_MS, type Reading } from './reading.ts';
import { BENCHMARK_LABEL, type Scores } from './scores.ts';

export abstract class BatchLauncher<Whole extends Cluster> implements Launcher {
  protected readonly context: LauncherContext;
  protected readonly reading: Reading<Whole>;
  protected readonly scores: Scores;
  readonly #name: ClusterName;
  readonly #retrying = new Set<string>();
  #timer: NodeJS.Timeout | undefined;

  constructor(name: ClusterName, context: LauncherContext, reading: Reading<Whole>, scores: Scores) {
    this.#name = name;
    this.context = context;
    this.reading = reading;
    this.scores = scores;
  }

  /** As last read. A reading that is too old is renewed, and `announce` tells when. */
  abstract listHosts(): Partial<HostList>;
  abstract submit(job: Asked, created?: NewJob): Promise<Plan>;
  abstract describe(snapshot: Snapshot): Promise<Partial<Job>>;
  /** One of its jobs has changed. */
  protected abstract notice(snapshot: Snapshot, change: JobChange): void;

  start(_address: Address): void {
    const { ledger, announce } = this.context;
    this.reading.on('changed', announce);
    this.#timer = setInterval(() => this.reading.isInUse && announce(), FRESH_MS / 6);
    ledger.on('changed', (change) => {
      const snapshot = change.ended ?? ledger.active(change.id);
      if (!snapshot || !this.isOurs(snapshot)) return;
      if (change.ended?.job.labels[BENCHMARK_LABEL]) void this.scores.collect();
      if (change.moved) this.reading.expire();
      if (change.moved || snapshot.job.state === 'queued') announce();
      this.notice(snapshot, change);
      void this.#retry(snapshot);
    });
    for (const snapshot of ledger.queued.values()) if (this.isOurs(snapshot)) void this.#retry(snapshot);
  }

  close(): void {
    clearInterval(this.#timer);
  }

  async refreshHosts(): Promise<void> {
    if (this.reading.isInUse) await this.reading.refresh();
  }

  listWaiting(most: number) {
    const all = [...this.context.ledger.queued.values()].filter(
      (snapshot) => this.isOurs(snapshot) && !snapshot.job.host,
    );
    return { count: all.length, first: all.slice(0, most).flatMap(({ job }) => waitingEntryOf(job)) };
  }

  protected isOurs({ pool }: Snapshot): boolean {
    return trackerOf(pool)?.name === this.#name;
  }

  /** Null where there is no such batch system. */
  protected lastKnown(): Whole | null {
    if (!this.reading.isInUse) return null;
    void this.reading.refresh();
    return this.withOurs(this.reading.latest);
  }

  protected withOurs(cluster: Whole): Whole {
    const { running, queued } = this.context.ledger;
    const ours = [...running.values(), ...queued.values()].filter((snapshot) => this.isOurs(snapshot));
    const measuring = ours.map(({ job }) => job).filter(({ labels }) => labels[BENCHMARK_LABEL]);
    const nodes = cluster.nodes.map((node) => ({
      ...node,
      jobs: ours.flatMap(({ job: { id, name, host, hosts }, pool }) => {
        const { cores = 0, memoryBytes = 0 } = pool?.placement ?? {};
        return host === node.name || hosts.includes(node.name)
          ? { id, name, cores, memoryBytes, ...withGpus(pool?.allocation.gpus) }
          : [];
      }),
      benchmarks: this.scores.of(
        node.name,
        measuring.filter(({ labels }) => labels[BENCHMARK_LABEL] === node.name),
      ),
    }));
    return { ...cluster, nodes };
  }

  /** A job that died of memory is back in the queue with more, and no placement. */
  async #retry({ job: { id, state }, head, pool }: Snapshot): Promise<void> {
    if (state !== 'queued' || !pool || pool.placement || this.#retrying.has(id)) return;
    this.#retrying.add(id);
    try {
      await this.submit({ ...errandOf(id, pool), on: this.#name }, { origin: pool, ...head });
    } catch (error) {
      await failJob(this.context.ledger, id, messageOf(error)).catch(() =>
        log.warn({ job: id }, 'Could not submit a job again'),
      );
    } finally {
      this.#retrying.delete(id);
    }
  }
}
