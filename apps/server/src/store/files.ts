// The store as a file: its size, and copies of it.
import { chmodSync, closeSync, existsSync, fsyncSync, openSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Database } from './database.ts';
import { attachSql, STORE } from './engine.ts';
import type { Transaction } from './transaction.ts';

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** With its write-ahead log. */
export const storeBytes = (file: string) => sizeOf(file) + sizeOf(`${file}.wal`);

/** What the file holds, without the room in it that is free or the write-ahead log. */
export async function readUsedBytes(database: Database): Promise<number> {
  const sql = 'SELECT sum(used_blocks * block_size)::DOUBLE AS bytes FROM pragma_database_size()';
  return (await database.read<{ bytes: number }>(sql))[0]?.bytes ?? 0;
}

function removeStore(file: string): void {
  for (const path of [file, `${file}.wal`]) rmSync(path, { force: true });
}

/** Writes all of the store, as of one commit, to a file that needs no write-ahead log. */
export async function copyStore(connection: Transaction, file: string): Promise<void> {
  removeStore(file);
  try {
    await connection.run(attachSql(file, 'copy'));
    chmodSync(file, 0o600);
    await connection.run(`COPY FROM DATABASE ${STORE} TO copy`);
    await connection.run('CHECKPOINT copy');
    await connection.run('DETACH copy');
  } catch (error) {
    await connection.run('DETACH DATABASE IF EXISTS copy').catch(() => {});
    removeStore(file);
    throw error;
  }
}

const compactedOf = (file: string) => `${file}.compacted`;

/** Clears away what a server that was killed while it compacted has left. */
export const discardCompacted = (file: string) => removeStore(compactedOf(file));

/** DuckDB reuses the room of deleted rows, but never gives it back. A copy does, and replaces the file in one step. */
export function compactStore(database: Database): Promise<void> {
  const { file } = database;
  const swap = () => {
    if (existsSync(`${file}.wal`)) throw new Error('Closing the store left its write-ahead log');
    renameSync(compactedOf(file), file);
    const folder = openSync(dirname(file), 'r');
    fsyncSync(folder);
    closeSync(folder);
  };
  return database
    .replaceFile((connection) => copyStore(connection, compactedOf(file)), swap)
    .finally(() => discardCompacted(file));
}
