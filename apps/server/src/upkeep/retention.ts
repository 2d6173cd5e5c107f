// Keeps the store within its age and size. Runs are downsampled before any is removed, the oldest first, and what the job
// models learned from a run outlasts it.
import { formatBytes } from '@scansion/protocol';
import type { Ledger } from '../jobs/ledger.ts';
import { log } from '../log.ts';
import { compactStore } from '../store/compaction.ts';
import type { Database } from '../store/database.ts';
import { readUsedBytes, storeBytes } from '../store/files.ts';
import { removeJobs } from '../store/remove-job.ts';
import { downsampleJobs, type EndedJob } from './downsample.ts';

export interface Keeping {
  /** A run is downsampled this long after its end. */
  days: number;
  mostBytes: number;
}

const ANY_TIME = Number.MAX_SAFE_INTEGER;
const JOBS_A_STEP = 50;
/** Of the cap. Going well under it keeps compactions apart. */
const AIMED_SHARE = 0.8;
/** The file is rewritten once this share of it can be given back. */
const WASTED_SHARE = 0.1;

async function readRunningBytes(database: Database): Promise<number> {
  const [sum] = await database.read<{ bytes: number | null }>(
    `SELECT sum(bytes)::DOUBLE AS bytes
     FROM (SELECT job_key, octet_length(samples) + octet_length(changes) + octet_length(spans) AS bytes FROM blocks
           UNION ALL SELECT job_key, strlen(text) FROM output)
     WHERE job_key IN (SELECT job_key FROM jobs WHERE closed_at IS NULL)`,
  );
  return sum?.bytes ?? 0;
}

export class Retention {
  readonly #database: Database;
  readonly #ledger: Ledger;
  readonly #keeping: Keeping;
  #wastedBytes = 0;
  /** The size at which nothing more could be freed. */
  #stuckBytes = 0;

  constructor(database: Database, ledger: Ledger, keeping: Keeping) {
    this.#database = database;
    this.#ledger = ledger;
    this.#keeping = keeping;
  }

  async enforce(): Promise<void> {
    const { days, mostBytes } = this.#keeping;
    const aimedBytes = AIMED_SHARE * mostBytes;
    await this.#downsample(Date.now() - days * 86_400_000, Infinity);
    if (this.#wastedBytes > WASTED_SHARE * this.#bytes) await this.#compact();
    if (this.#bytes <= Math.max(mostBytes, this.#stuckBytes / AIMED_SHARE)) return;
    await this.#database.copy((connection) => connection.run('CHECKPOINT')).catch(() => {});
    await this.#downsample(ANY_TIME, (await readUsedBytes(this.#database)) - aimedBytes);
    await this.#compact();
    // What a row takes in the file is known only roughly, so it may take a few rounds.
    while (this.#bytes > mostBytes) {
      const hasDownsampled = await this.#downsample(ANY_TIME, this.#bytes - aimedBytes);
      if (!hasDownsampled && !(await this.#remove(1 - aimedBytes / this.#bytes))) break;
      await this.#compact();
    }
    this.#stuckBytes = this.#bytes > mostBytes ? this.#bytes : 0;
    if (this.#stuckBytes > 0) {
      log.warn({ size: formatBytes(this.#bytes) }, 'The store is over --max-disk, and no more can be freed');
    }
  }

  get #bytes(): number {
    return storeBytes(this.#database.file);
  }

  /** Says whether there was anything to downsample. */
  async #downsample(closedByAt: number, wantedBytes: number): Promise<boolean> {
    let savedBytes = 0;
    const jobs = wantedBytes > 0 ? await this.#oldest('NOT is_folded AND closed_at <= ?', closedByAt) : [];
    // The first steps are short, so that a few large runs are not all downsampled where one would do.
    for (let at = 0, count = 1; at < jobs.length && savedBytes < wantedBytes; at += count) {
      count = Math.min(JOBS_A_STEP, 1 + Math.floor(at / 4));
      savedBytes += await downsampleJobs(this.#database, this.#ledger, jobs.slice(at, at + count));
    }
    this.#wastedBytes += savedBytes;
    return jobs.length > 0;
  }

  async #remove(share: number): Promise<boolean> {
    // Running jobs that fill the store by themselves would cost it every other job, for nothing.
    if ((await readRunningBytes(this.#database)) > this.#keeping.mostBytes) return false;
    const all = await this.#oldest('is_folded AND closed_at <= ?', ANY_TIME);
    const jobs = all.slice(0, Math.ceil(share * all.length));
    for (let at = 0; at < jobs.length; at += JOBS_A_STEP) {
      await this.#database.write(async (transaction) => {
        const free = jobs.slice(at, at + JOBS_A_STEP).filter(({ id }) => !this.#ledger.isInUse(id));
        if (free.length > 0)
          await removeJobs(
            transaction,
            free.map(({ key }) => key),
            'runs',
          );
      });
    }
    for (const { id } of jobs) this.#ledger.tellRemoved(id);
    if (jobs.length > 0) log.warn({ jobs: jobs.length }, 'Removed the oldest runs, to stay under --max-disk');
    return jobs.length > 0;
  }

  async #oldest(condition: string, at: number): Promise<EndedJob[]> {
    const sql = `SELECT job_key AS key, id, closed_at AS closedAt FROM jobs WHERE ${condition} ORDER BY closed_at, job_key`;
    return (await this.#database.read<EndedJob>(sql, [at])).filter(({ id }) => !this.#ledger.isInUse(id));
  }

  async #compact(): Promise<void> {
    await compactStore(this.#database);
    this.#wastedBytes = 0;
  }
}
