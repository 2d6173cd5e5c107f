import type { JobSummary, RecentAction } from '@scansion/protocol';
import type { Reader } from './transaction.ts';

const MOST_FAILURES = 1000;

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

/** The jobs that failed since then and have not been run again under their name, the latest failure first. */
export async function readStandingFailures(reader: Reader, sinceAt: number): Promise<JobSummary[]> {
  const rows = await reader.read<{ summary: string }>(
    `SELECT summary FROM jobs WHERE state = 'failed' AND job_key IN (SELECT max(job_key) FROM jobs GROUP BY name)
     ORDER BY job_key DESC LIMIT ?`,
    [MOST_FAILURES],
  );
  const failed = rows.map(({ summary }): JobSummary => JSON.parse(summary));
  return failed.filter((job) => endedAt(job) >= sinceAt).sort((a, b) => endedAt(b) - endedAt(a));
}
