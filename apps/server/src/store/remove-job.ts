import type { Transaction } from './database.ts';

/** The tables are looked up, so that a new one cannot keep rows whose key a later job may be given. */
export async function removeJob(transaction: Transaction, jobKey: number): Promise<void> {
  const tables = await transaction.read<{ name: string }>(
    `SELECT table_name AS name FROM duckdb_columns() WHERE column_name = 'job_key'`,
  );
  for (const { name } of tables) await transaction.run(`DELETE FROM ${name} WHERE job_key = ?`, [jobKey]);
}
