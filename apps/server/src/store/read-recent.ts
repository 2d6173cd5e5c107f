import type { JobSummary, RecentAction } from '@scansion/protocol';
import type { Reader } from './transaction.ts';

/** Of all jobs, newest first. */
export async function readLatestActions(reader: Reader, count: number): Promise<RecentAction[]> {
  const rows = await reader.read<{ action: string; job: string; name: string }>(
    `SELECT action, id AS job, name FROM (SELECT job_key, action, rowid AS place FROM actions ORDER BY rowid DESC LIMIT ?)
     JOIN jobs USING (job_key) ORDER BY place DESC`,
    [count],
  );
  return rows.map(({ action, job, name }) => ({ ...JSON.parse(action), job, name }));
}

export const endedAt = ({ startedAt, totals }: JobSummary) => startedAt + totals.wallSeconds * 1000;
