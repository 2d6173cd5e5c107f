import { marks, type Transaction } from './transaction.ts';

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
