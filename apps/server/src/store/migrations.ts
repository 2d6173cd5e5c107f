// Brings a store to the latest format. A migration that has been released never changes: add another.

import type { Database } from './database.ts';
import { FORMAT_1 } from './format-1.ts';
import { reachFormat2 } from './format-2.ts';
import { FORMAT_3 } from './format-3.ts';
import type { Reader, Transaction } from './transaction.ts';

const MIGRATIONS = [
  (transaction: Transaction) => transaction.run(FORMAT_1),
  reachFormat2,
  (transaction: Transaction) => transaction.run(FORMAT_3),
];

export const LATEST_VERSION = MIGRATIONS.length;

export async function readVersion(reader: Reader): Promise<number> {
  const tables = await reader.read(`SELECT 1 FROM duckdb_tables() WHERE table_name = 'migrations'`);
  if (tables.length === 0) return 0;
  const [row] = await reader.read<{ version: number | null }>('SELECT max(version) AS version FROM migrations');
  return row?.version ?? 0;
}

/** Each migration commits with its number, so one that is interrupted runs again from its start. */
export async function migrate(database: Database): Promise<void> {
  const version = await readVersion(database);
  for (const [index, migration] of MIGRATIONS.entries()) {
    if (index < version) continue;
    await database.write(async (transaction) => {
      await migration(transaction);
      await transaction.append('migrations', [[index + 1, Date.now()]]);
    });
  }
}
