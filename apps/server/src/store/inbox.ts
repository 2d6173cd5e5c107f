// Frames of jobs that the server has yet to restore. They are stored as they came, and taken in when that is done.
import type { Frame } from '@scansion/protocol';
import type { Cell, Reader, Transaction } from './transaction.ts';

export interface HeldFrame {
  starter: string;
  frame: Frame;
}

export const rowsForInbox = (jobKey: number, starter: string, frames: readonly Frame[]): Cell[][] =>
  frames.map((frame) => [jobKey, starter, frame.seq, JSON.stringify(frame)]);

export const writeInbox = (transaction: Transaction, rows: Cell[][]) => transaction.append('inbox', rows);

/** In the order that they came. */
export async function readInbox(reader: Reader, jobKey: number): Promise<HeldFrame[]> {
  const sql = 'SELECT starter, frame FROM inbox WHERE job_key = ? ORDER BY rowid';
  const rows = await reader.read<{ starter: string; frame: string }>(sql, [jobKey]);
  return rows.map(({ starter, frame }) => ({ starter, frame: JSON.parse(frame) }));
}

/** By the key of each running job, its starters, each with a frame up to which all of its own are stored. */
export async function readStoredSeqs(reader: Reader): Promise<Map<number, Map<string, number>>> {
  const starters = await reader.read<{ key: number; identity: string; seq: number | null }>(
    `SELECT job_key AS key, identity, seq FROM starters SEMI JOIN (SELECT job_key FROM jobs WHERE state = 'running') USING (job_key)
     LEFT JOIN (SELECT job_key, starter_key, max(seq) AS seq FROM journal GROUP BY ALL) USING (job_key, starter_key)`,
  );
  const byJob = new Map<number, Map<string, number>>();
  for (const { key, identity, seq } of starters)
    byJob.set(key, (byJob.get(key) ?? new Map()).set(JSON.parse(identity).starter, seq ?? 0));
  const held = await reader.read<{ key: number; starter: string; seq: number }>(
    'SELECT job_key AS key, starter, max(seq) AS seq FROM inbox GROUP BY ALL',
  );
  for (const { key, starter, seq } of held)
    byJob.get(key)?.set(starter, Math.max(seq, byJob.get(key)?.get(starter) ?? 0));
  return byJob;
}
