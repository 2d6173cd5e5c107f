// Each host's load over time: as its agent sampled it, as it smoothed it, and as the server had last heard it.
import { isInTouch, LIMITS, type LoadHistory, type LoadQuery, type LoadReport, messageOf } from '@scansion/protocol';
import { Batcher } from '../../jobs/batcher.ts';
import { log } from '../../log.ts';
import type { Database } from '../../store/database.ts';
import type { Cell } from '../../store/transaction.ts';
import type { Hosts, KnownHost } from './hosts.ts';

const MOST_BUCKETS = 300;
const MOST_HOSTS = 64;
const PRUNE_MS = 3_600_000;

interface Row extends Record<'bucket' | 'raw' | 'smoothed' | 'heard' | 'pool' | 'reports', number> {
  name: string;
}

export const bucketSecondsOf = ({ seconds }: LoadQuery) => Math.ceil(seconds / MOST_BUCKETS);

export class LoadLog {
  readonly #database: Database;
  readonly #hosts: Hosts;
  readonly #writes = new Batcher<Cell[][]>((batches) => this.#write(batches.flat()));
  #prunedAt = 0;

  constructor(database: Database, hosts: Hosts) {
    this.#database = database;
    this.#hosts = hosts;
  }

  /** `heardBefore` is the load that the server had until this report. A sample is dated by its age. */
  add(name: string, { samples, load }: LoadReport, heardBefore = load.cpu): void {
    const now = Date.now();
    const rows = samples.map(([ageSeconds, raw, smoothed, pool], index) => {
      const isSent = index === samples.length - 1;
      return [name, now - ageSeconds * 1000, raw, smoothed, isSent ? load.cpu : heardBefore, pool, Number(isSent)];
    });
    this.#writes.add(rows).catch((error) => log.warn({ cause: messageOf(error) }, "Could not store a host's load"));
  }

  async read(query: LoadQuery): Promise<LoadHistory> {
    const bucketSeconds = bucketSecondsOf(query);
    const [bucketMs, count] = [bucketSeconds * 1000, Math.ceil(query.seconds / bucketSeconds)];
    const fromAt = (Math.floor(Date.now() / bucketMs) - count + 1) * bucketMs;
    await this.#writes.drained();
    const rows = await this.#database.read<Row>(
      `SELECT name, floor((sampled_at - $1::DOUBLE) / $2::DOUBLE) AS bucket, sum(reported)::DOUBLE AS reports,
              round(avg(raw), 3) AS raw, round(avg(smoothed), 3) AS smoothed,
              round(avg(heard), 3) AS heard, round(avg(pool), 3) AS pool
       FROM host_load WHERE sampled_at >= $1::DOUBLE GROUP BY ALL`,
      [fromAt, bucketMs],
    );
    const shown = this.#hosts.all.sort((a, b) => a.name.localeCompare(b.name)).slice(0, MOST_HOSTS);
    const byHost = new Map(shown.map(({ name }) => [name, new Array<Row | undefined>(count).fill(undefined)]));
    for (const row of rows) if (row.bucket < count) byHost.get(row.name)?.splice(row.bucket, 1, row);
    const hosts = shown.map((host) =>
      seriesOf(host, byHost.get(host.name) ?? [], (host.lastHeardAt - fromAt) / bucketMs),
    );
    return { fromAt, bucketSeconds, hosts };
  }

  drained(): Promise<void> {
    return this.#writes.drained();
  }

  #write(rows: Cell[][]): Promise<void> {
    return this.#database.write(async (transaction) => {
      await transaction.append('host_load', rows);
      if (Date.now() - this.#prunedAt < PRUNE_MS) return;
      this.#prunedAt = Date.now();
      await transaction.run('DELETE FROM host_load WHERE sampled_at < ?', [
        Date.now() - LIMITS.loadHistorySeconds * 1000,
      ]);
    });
  }
}

function seriesOf(
  host: KnownHost,
  buckets: (Row | undefined)[],
  lastHeardBucket: number,
): LoadHistory['hosts'][number] {
  // Samples come about a second apart, so a bucket of a second may fall between two.
  const filled = buckets.map((row, at) => row ?? (buckets[at + 1] && buckets[at - 1]));
  const last = buckets.findLastIndex((row) => row !== undefined);
  // Silence from an agent that is in touch means that its load has not left the dead band.
  const isQuiet = (at: number) => isInTouch(host) && at > last && (last >= 0 || at >= Math.floor(lastHeardBucket));
  return {
    name: host.name,
    raw: filled.map((row) => row?.raw ?? null),
    smoothed: filled.map((row) => row?.smoothed ?? null),
    heard: filled.map((row, at) => row?.heard ?? (isQuiet(at) ? host.load.cpu : null)),
    pool: filled.map((row) => row?.pool ?? null),
    reports: buckets.map((row) => row?.reports ?? 0),
  };
}
