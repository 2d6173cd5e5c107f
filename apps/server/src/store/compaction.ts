// DuckDB keeps the bytes of deleted rows, and never gives their room back. A copy has neither, and replaces the file.
// Where the home has no room for it, the copy is made on another disk, and is the store until it has been copied back.
// Whenever the server is killed, the store's path leads to a whole store.
import {
  closeSync,
  fsyncSync,
  lstatSync,
  mkdtempSync,
  openSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { attempt } from '@scansion/procfs';
import { messageOf } from '@scansion/protocol';
import { log } from '../log.ts';
import type { Database } from './database.ts';
import { copyStore, readUsedBytes, removeStore, storeBytes } from './files.ts';
import { freeBytesAt, withReserve } from './reserve.ts';

/** The first outlasts a reboot. */
const SPARE_FOLDERS = ['/var/tmp', tmpdir()];
const SPARE_PREFIX = 'scansion-store-';
/** For the tables' first blocks, and for what is still in the write-ahead log. */
const LEAST_COPY_BYTES = 8 * 1024 * 1024;

const compactedOf = (file: string) => `${file}.compacted`;
/** A copy that has all that the file and its write-ahead log have. */
const readyOf = (file: string) => `${file}.ready`;
/** A link to the folder on the other disk. */
const spareOf = (file: string) => `${file}.spare`;

const targetOf = (link: string) => attempt(() => readlinkSync(link));

function flush(path: string): void {
  const fd = openSync(path, 'r');
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** Call it before the store is opened. On a full disk, closing the old file leaves its write-ahead log. */
export function finishSwap(file: string): void {
  if (!lstatSync(readyOf(file), { throwIfNoEntry: false })) return;
  rmSync(`${file}.wal`, { force: true });
  renameSync(readyOf(file), file);
  flush(dirname(file));
}

function swapIn(file: string): void {
  renameSync(compactedOf(file), readyOf(file));
  finishSwap(file);
}

/** Whether a copy on another disk is still the store. */
export function isAway(file: string): boolean {
  const folder = targetOf(spareOf(file));
  return folder !== undefined && targetOf(file) === join(folder, basename(file));
}

/** Also those that a server which was killed has left. */
export function discardCopies(file: string): void {
  removeStore(compactedOf(file));
  const folder = targetOf(spareOf(file));
  if (folder === undefined || isAway(file)) return;
  if (basename(folder).startsWith(SPARE_PREFIX)) attempt(() => rmSync(folder, { recursive: true }));
  rmSync(spareOf(file));
}

function compactAtHome(database: Database): Promise<void> {
  const { file } = database;
  return database.replaceFile(
    (connection) => copyStore(connection, compactedOf(file)),
    async () => swapIn(file),
  );
}

async function compactThrough(database: Database, spare: string): Promise<void> {
  const { file } = database;
  const folder = mkdtempSync(join(spare, SPARE_PREFIX));
  const copy = join(folder, basename(file));
  try {
    symlinkSync(folder, spareOf(file));
  } catch (error) {
    rmSync(folder, { recursive: true });
    throw error;
  }
  const swap = async () => {
    if (storeBytes(copy) > storeBytes(file) + freeBytesAt(dirname(file))) throw new Error('No space left for the copy');
    symlinkSync(copy, compactedOf(file));
    swapIn(file);
    try {
      await copyFile(copy, compactedOf(file));
      flush(compactedOf(file));
      swapIn(file);
    } catch (error) {
      log.error({ store: copy, cause: messageOf(error) }, 'The store is on another disk until its home has room');
    }
  };
  await database.replaceFile(
    (connection) => copyStore(connection, copy),
    () => withReserve(dirname(file), swap),
  );
}

export async function compactStore(database: Database): Promise<void> {
  const { file } = database;
  const home = dirname(file);
  const mostBytes = (await readUsedBytes(database)) + LEAST_COPY_BYTES;
  const hasRoom = (folder: string) => freeBytesAt(folder) > mostBytes;
  const spare = SPARE_FOLDERS.find((folder) => hasRoom(folder) && statSync(folder).dev !== statSync(home).dev);
  const tidily = (work: Promise<void>) => work.finally(() => discardCopies(file));
  const atHome = () => tidily(compactAtHome(database));
  const otherwise = () =>
    spare && !isAway(file) ? tidily(compactThrough(database, spare)) : withReserve(home, atHome);
  // A quota shows only in the trying.
  return hasRoom(home) ? atHome().catch(otherwise) : otherwise();
}
