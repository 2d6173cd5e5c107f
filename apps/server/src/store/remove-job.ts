import type { JobSummary } from '@scansion/protocol';
import { marks, type Reader, type Transaction } from './transaction.ts';

export interface NamedJob {
  key: number;
  id: string;
  name: string;
}

/** The tables are looked up, so that a new one cannot keep rows whose key a later job may be given. */
export async function removeJobs(transaction: Transaction, jobKeys: number[], keptTable = ''): Promise<void> {
  const tables = await transaction.read<{ name: string }>(
    `SELECT table_name AS name FROM duckdb_columns()
     WHERE column_name = 'job_key' AND database_name = current_database() AND table_name != ?`,
    [keptTable],
  );
  for (const { name } of tables)
    await transaction.run(`DELETE FROM ${name} WHERE job_key IN (${marks(jobKeys)})`, jobKeys);
}

/** The same commit notes that the file must be erased, so that a restart does not forget it. */
export async function removeForGood(transaction: Transaction, jobKeys: number[]): Promise<void> {
  await removeJobs(transaction, jobKeys);
  await transaction.append('erasures', [[Date.now()]]);
}

export async function readNamedJob(reader: Reader, idOrName: string): Promise<NamedJob | undefined> {
  const sql = `SELECT job_key AS key, id, name FROM jobs WHERE id = $1 OR name = $1
               ORDER BY id = $1 DESC, started_at DESC, job_key DESC LIMIT 1`;
  return (await reader.read<NamedJob>(sql, [idOrName]))[0];
}

/** The oldest first. */
export async function readJobsWhere(reader: Reader, holds: (job: JobSummary) => boolean): Promise<NamedJob[]> {
  const found: NamedJob[] = [];
  const sql = 'SELECT job_key AS key, id, name, summary FROM jobs WHERE job_key > ? ORDER BY job_key LIMIT 2000';
  for (let after = -1; ; ) {
    const rows = await reader.read<NamedJob & { summary: string }>(sql, [after]);
    if (rows.length === 0) return found;
    for (const { summary, ...job } of rows) {
      if (holds(JSON.parse(summary))) found.push(job);
      after = job.key;
    }
  }
}
