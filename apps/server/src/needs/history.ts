// Keeps a run for every ended job. A failure here is logged, and the next start makes up for it.
import { createHash } from 'node:crypto';
import { type Described, type Keys, keysOf, lessonOf, type Run } from '@scansion/pool/needs';
import { isActive } from '@scansion/protocol';
import { Batcher } from '../jobs/batcher.ts';
import type { JobChange, Ledger } from '../jobs/ledger.ts';
import { readSnapshot, type Snapshot } from '../jobs/snapshot.ts';
import { log } from '../log.ts';
import type { Database } from '../store/database.ts';
import type { JobHead } from '../store/records.ts';
import { type RunRow, readSimilarRuns, readUnrecordedHeads, writeRuns } from '../store/runs.ts';

/** A prediction may have to wait for one such batch. */
const CATCH_UP_JOBS = 20;

/** DuckDB compares texts of up to 12 bytes without following a pointer. */
const shorten = (key: string) => createHash('sha256').update(key).digest('base64url').slice(0, 12);

export function storedKeysOf(job: Described): Keys {
  return Object.fromEntries(Object.entries(keysOf(job)).map(([likeness, key]) => [likeness, shorten(key)]));
}

/** A pool job is known by its submitter's directory, as the next submission will be, wherever it ran. */
export function describedOf({ job, inputs, pool }: Snapshot): Described {
  const { name, command, attached, submission } = job;
  const directory = submission ? (submission.spec.directory ?? pool?.from ?? null) : job.directory;
  return { name, command, directory, inputs, attached };
}

function rowOf(snapshot: Snapshot): RunRow {
  const { head, job, inputs } = snapshot;
  const lesson = lessonOf(job, inputs?.bytes ?? null);
  return { head, state: job.state, run: lesson && { ...lesson, keys: storedKeysOf(describedOf(snapshot)) } };
}

export class History {
  readonly #database: Database;
  readonly #ledger: Ledger;
  /** An old job is read in its turn, so that it cannot overwrite the news of a lost job that came back. */
  readonly #writes = new Batcher<Snapshot | JobHead>((jobs) => this.#record(jobs));
  readonly #listed: Promise<void>;
  #catchingUp: Promise<void> | undefined;
  #closed = false;

  constructor(database: Database, ledger: Ledger) {
    this.#database = database;
    this.#ledger = ledger;
    ledger.on('changed', this.#notice);
    this.#listed = readUnrecordedHeads(database).then(
      (heads) => {
        this.#catchingUp = this.#catchUp(heads);
      },
      (error) => log.error({ err: error }, 'Could not list the jobs that the job models have not seen'),
    );
  }

  /** It includes every job whose end has been announced, and the newest of those that a crash left out. */
  async similarTo(keys: Keys, beforeAt?: number): Promise<Run[]> {
    await this.settled();
    return readSimilarRuns(this.#database, keys, beforeAt);
  }

  async settled(): Promise<void> {
    await this.#listed;
    await this.#writes.drained();
  }

  async caughtUp(): Promise<void> {
    await this.#listed;
    await this.#catchingUp;
    await this.#writes.drained();
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#ledger.off('changed', this.#notice);
    await this.caughtUp();
  }

  readonly #notice = ({ ended }: JobChange): void => {
    if (ended) void this.#writes.add(ended);
  };

  async #catchUp(heads: JobHead[]): Promise<void> {
    for (let at = 0; at < heads.length && !this.#closed; at += CATCH_UP_JOBS) {
      await Promise.all(heads.slice(at, at + CATCH_UP_JOBS).map((head) => this.#writes.add(head)));
    }
  }

  async #record(jobs: (Snapshot | JobHead)[]): Promise<void> {
    const rows: RunRow[] = [];
    for (const each of jobs) {
      try {
        // No rule runs on a job that has ended.
        const snapshot = 'job' in each ? each : await readSnapshot(this.#database, each, { rules: [] });
        if (!isActive(snapshot.job)) rows.push(rowOf(snapshot));
      } catch (error) {
        log.error({ job: ('job' in each ? each.head : each).id, err: error }, 'Could not learn from a job');
      }
    }
    if (rows.length === 0) return;
    await this.#database
      .write((transaction) => writeRuns(transaction, rows))
      .catch((error) => log.error({ jobs: rows.length, err: error }, 'Could not record runs for the job models'));
  }
}
