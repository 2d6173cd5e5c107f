// Opening the store takes DuckDB's file lock, which is what keeps a home to one server.
import { accessSync, chmodSync, constants, existsSync, mkdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, Refusal } from '@scansion/protocol';
import { finishSwap } from './compaction.ts';
import { Database, damaged } from './database.ts';
import { startEngine } from './engine.ts';
import { LATEST_VERSION, migrate, readVersion } from './migrations.ts';
import { makeRoom } from './reserve.ts';
import { causeOf } from './transaction.ts';

const LOCK_HELD = /could not set lock|conflicting lock/i;

/** A POSIX lock does not keep out the process that holds it. */
const openHere = new Set<string>();

export async function openStore(home: string): Promise<Database> {
  const file = join(prepareHome(home), 'scansion.duckdb');
  if (process.platform !== 'win32' && /[\\?]/.test(file)) {
    throw new Refusal(
      'bad-input',
      `DuckDB misreads a path with "\\" or "?", as ${home} has. Choose another SCANSION_HOME.`,
    );
  }
  if (openHere.has(file)) throw inUse(home);
  openHere.add(file);
  let database: Database | undefined;
  try {
    makeRoom(home);
    finishSwap(file);
    await refuseIfNewer(file);
    database = new Database(
      file,
      () => startEngine(file),
      () => openHere.delete(file),
    );
    await migrate(database);
    // A token's hash is enough to make its tickets.
    chmodSync(file, 0o600);
    return database;
  } catch (error) {
    await database?.close();
    openHere.delete(file);
    throw explain(error, home, file);
  }
}

function prepareHome(home: string): string {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    accessSync(home, constants.W_OK | constants.X_OK);
    return realpathSync(home);
  } catch (error) {
    throw unwritable(home, error);
  }
}

/** Looks read-only, because opening to write would fold the write-ahead log into the file. */
async function refuseIfNewer(file: string): Promise<void> {
  if (!existsSync(file)) return;
  const database = new Database(file, () => startEngine(file, true));
  try {
    const version = await readVersion(database);
    if (version > LATEST_VERSION) throw newer(file, `its format is ${version}; this one reads up to ${LATEST_VERSION}`);
  } catch (error) {
    if (LOCK_HELD.test(messageOf(error)) || statSync(file).size > 0) throw error;
    // A first start that was killed, or met a full disk, leaves an empty file that DuckDB will not open.
    rmSync(file);
  } finally {
    await database.close();
  }
}

function explain(error: unknown, home: string, file: string): Refusal {
  if (error instanceof Refusal) return error;
  const cause = causeOf(error);
  if (LOCK_HELD.test(cause)) return inUse(home);
  if (/permission denied|read-only file system|no space left|quota/i.test(cause)) return unwritable(home, cause);
  if (/version number|newer version/i.test(cause)) return newer(file, cause);
  return damaged(file, cause);
}

function inUse(home: string): Refusal {
  return new Refusal(
    'conflict',
    `Another server is already using ${home}. Stop it with "scansion stop", or set SCANSION_HOME to another directory.`,
  );
}

function unwritable(home: string, cause: unknown): Refusal {
  return new Refusal(
    'unavailable',
    `Cannot write to ${home} (${messageOf(cause)}). Make it writable, or set SCANSION_HOME to a directory that is.`,
  );
}

function newer(file: string, detail: string): Refusal {
  return new Refusal(
    'unavailable',
    `${file} was written by a newer release of Scansion (${detail}), and was left untouched. ` +
      'Upgrade Scansion, or set SCANSION_HOME to another directory.',
  );
}
