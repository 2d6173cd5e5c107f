// The store as a file: its size, and copies of it.
import { chmodSync, rmSync, statSync } from 'node:fs';
import type { Database } from './database.ts';
import { attachSql, STORE, withEnoughMemory } from './engine.ts';
import type { Transaction } from './transaction.ts';

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** With its write-ahead log. */
export const storeBytes = (file: string) => sizeOf(file) + sizeOf(`${file}.wal`);

/** What the file holds, without the room in it that is free or the write-ahead log. */
export async function readUsedBytes(database: Database): Promise<number> {
  const sql = 'SELECT sum(used_blocks * block_size)::DOUBLE AS bytes FROM pragma_database_size()';
  return (await database.read<{ bytes: number }>(sql))[0]?.bytes ?? 0;
}

export function removeStore(file: string): void {
  for (const path of [file, `${file}.wal`]) rmSync(path, { force: true });
}

/** Writes all of the store, as of one commit, to a file that needs no write-ahead log. */
export function copyStore(connection: Transaction, file: string): Promise<void> {
  return withEnoughMemory(connection, () => copyOnce(connection, file));
}

async function copyOnce(connection: Transaction, file: string): Promise<void> {
  removeStore(file);
  try {
    await connection.run(attachSql(file, 'copy'));
    chmodSync(file, 0o600);
    await connection.run(`COPY FROM DATABASE ${STORE} TO copy`);
    // A copy has only the rows that are left, so it has nothing to erase.
    await connection.run('DELETE FROM copy.erasures');
    await connection.run('CHECKPOINT copy');
    await connection.run('DETACH copy');
  } catch (error) {
    await connection.run('DETACH DATABASE IF EXISTS copy').catch(() => {});
    removeStore(file);
    throw error;
  }
}
