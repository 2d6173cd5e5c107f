// The one summary of jobs and hosts. However many read it, it is put together a few times a second at most, from
// memory; the store is asked only after news that changes its answer.
import { type Job, OVERVIEW_LIMITS, type Overview, type RecentAction } from '@scansion/protocol';
import type { HostWatch } from '../host.ts';
import { summaryOf } from '../jobs/describe.ts';
import type { JobChange, Ledger } from '../jobs/ledger.ts';
import type { Pool } from '../launchers/pool/index.ts';
import { readLatestMatches } from '../store/read-matches.ts';
import { readStandingFailures } from '../store/read-namesakes.ts';
import { endedAt, readLatestActions } from '../store/read-recent.ts';
import type { Reader } from '../store/transaction.ts';
import { briefOf, byGravity, concernsOf } from './concerns.ts';
import { Kept } from './kept.ts';
import { NewsFeed } from './news-feed.ts';
import { machineOf, PoolTrail } from './pool-glance.ts';

const FRESH_MS = 400;
/** A starter reports every second. */
const SILENCE_MS = 10_000;
const FAILURE_MS = 3_600_000;
/** Explaining why a job waits costs a pass over the hosts. */
const WAITING_EXPLAINED = 8;

export class OverviewCache {
  readonly #ledger: Ledger;
  readonly #pool: Pool;
  readonly #host: HostWatch;
  readonly #newsFeed: NewsFeed;
  readonly #trail = new PoolTrail();
  readonly #heardAtMs = new Map<string, number>();
  readonly #startedAtMs = performance.now();
  readonly #overview = new Kept(() => this.#compose());
  readonly #stored;
  #failedNames = new Set<string>();
  #composedAtMs = -Infinity;

  constructor(reader: Reader, ledger: Ledger, pool: Pool, host: HostWatch) {
    this.#ledger = ledger;
    this.#pool = pool;
    this.#host = host;
    this.#newsFeed = new NewsFeed([...ledger.queued.values()].map(({ job }) => job));
    this.#stored = {
      matches: new Kept(() => readLatestMatches(reader, 1)),
      actions: new Kept(() => readLatestActions(reader, OVERVIEW_LIMITS.actions)),
      failures: new Kept(() => readStandingFailures(reader, Date.now() - FAILURE_MS)),
    };
    ledger.on('changed', (change) => this.#hear(change));
    host.on('measured', () => this.#trail.tick(pool.hosts.all));
  }

  read(): Promise<Overview> {
    if (performance.now() - this.#composedAtMs >= FRESH_MS) {
      this.#composedAtMs = performance.now();
      this.#overview.drop();
    }
    return this.#overview.value;
  }

  #hear({ id, name, ended, moved, isRestored, samplesFromSeconds }: JobChange): void {
    const job = (ended ?? this.#ledger.active(id))?.job;
    if (!job) {
      // It was removed, and may be in any of them.
      for (const kept of Object.values(this.#stored)) kept.drop();
      return;
    }
    if (ended) this.#heardAtMs.delete(id);
    else if (moved || samplesFromSeconds < Infinity) this.#heardAtMs.set(id, performance.now());
    if (isRestored && !ended) this.#newsFeed.know(job);
    const kinds = this.#newsFeed.hear(job, ended !== undefined, Date.now()).map(({ kind }) => kind);
    const { matches, actions, failures } = this.#stored;
    if (kinds.includes('match') || (moved && job.submission)) matches.drop();
    if (kinds.includes('action') || kinds.includes('verdict')) actions.drop();
    if (job.state === 'failed' || (moved && this.#failedNames.has(name))) failures.drop();
  }

  async #compose(): Promise<Overview> {
    const stored = this.#stored;
    const [[match], actions, failures] = await Promise.all([
      stored.matches.value,
      stored.actions.value,
      stored.failures.value,
    ]);
    const failed = failures.filter((job) => endedAt(job) > Date.now() - FAILURE_MS);
    this.#failedNames = new Set(failed.map(({ name }) => name));
    const { board } = this.#pool;
    const { hosts } = board;
    const running = [...this.#ledger.running.values()].map(({ job }) => ({ job, isInTouch: this.#isHeard(job) }));
    running.sort(byGravity);
    const first = board.head(WAITING_EXPLAINED).flatMap(({ id }) => this.#ledger.active(id)?.job ?? []);
    const concerns = concernsOf({ running, waiting: this.#pool.withReasons(first.map(summaryOf)), failed, hosts });
    return {
      counts: {
        running: running.length + this.#ledger.restoration.size,
        queued: this.#ledger.queued.size,
        concerns: concerns.length,
      },
      concerns: concerns.slice(0, OVERVIEW_LIMITS.concerns),
      jobs: running.slice(0, OVERVIEW_LIMITS.jobs).map(briefOf),
      pool: this.#trail.glance(hosts),
      machine: machineOf(this.#host.now),
      match: match ?? null,
      actions: actions.map((action) => this.#latest(action)),
      news: this.#newsFeed.news,
    };
  }

  #isHeard({ id }: Job): boolean {
    return performance.now() - (this.#heardAtMs.get(id) ?? this.#startedAtMs) < SILENCE_MS;
  }

  /** A trial's figures change every second until its verdict. */
  #latest(action: RecentAction): RecentAction {
    return { ...action, ...this.#ledger.active(action.job)?.job.actions.find(({ id }) => id === action.id) };
  }
}
