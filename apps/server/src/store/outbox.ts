// The frames of a peer's jobs, as they came, until their home has them. They are stored in the commit that takes them.
import { LIMITS } from '@scansion/protocol';
import type { Database } from './database.ts';
import type { Reader } from './transaction.ts';

interface Row {
  /** It grows with each frame of the job. */
  place: number;
  starter: string;
  line: string;
}

/** The next batch after a place, and whether it is the last. */
export async function readOutbox(
  reader: Reader,
  jobKey: number,
  after: number,
): Promise<{ rows: Row[]; isAll: boolean }> {
  const sql = 'SELECT place, starter, frame AS line FROM outbox WHERE job_key = ? AND place > ? ORDER BY place LIMIT ?';
  const found = await reader.read<Row>(sql, [jobKey, after, LIMITS.framesPerBatch]);
  let bytes = 0;
  const rows = found.filter(({ line }, at) => {
    bytes += Buffer.byteLength(line);
    return at === 0 || bytes <= LIMITS.frameBytes;
  });
  return { rows, isAll: rows.length === found.length && found.length < LIMITS.framesPerBatch };
}

export function trimOutbox(database: Database, jobKey: number, upTo = Number.MAX_SAFE_INTEGER): Promise<void> {
  return database.write((transaction) =>
    transaction.run('DELETE FROM outbox WHERE job_key = ? AND place <= ?', [jobKey, upTo]),
  );
}

/** The ids of this token's jobs that have frames there. */
export async function readUndelivered(reader: Reader, owner: string): Promise<string[]> {
  const sql = 'SELECT id FROM jobs SEMI JOIN outbox USING (job_key) WHERE owner = ?';
  return (await reader.read<{ id: string }>(sql, [owner])).map(({ id }) => id);
}
