// DuckDB writes an export to a file, which is sent as it grows. So the first bytes leave at once, and a slow reader
// costs disk, but neither memory nor a connection to the store.

import { randomUUID } from 'node:crypto';
import { type FileHandle, mkdir, open, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Refusal } from '@scansion/protocol';
import { demandAllSamples } from '../jobs/downsampled.ts';
import type { Snapshot } from '../jobs/snapshot.ts';
import { copySamples, type TableFormat } from '../samples/copy-samples.ts';
import type { Database } from '../store/database.ts';
import { copyStore } from '../store/files.ts';
import { causeOf } from '../store/transaction.ts';

const MOST_AT_ONCE = 4;
const CHUNK_BYTES = 1024 * 1024;
const POLL_MS = 20;

async function* follow(file: FileHandle, writing: Promise<void>): AsyncGenerator<Buffer> {
  const written = writing.then(() => true);
  written.catch(() => {});
  for (let isWhole = false; ; ) {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(CHUNK_BYTES));
    if (bytesRead > 0) yield buffer.subarray(0, bytesRead);
    else if (isWhole) return;
    else isWhole = await Promise.race([written, delay(POLL_MS, false)]);
  }
}

export class Exports {
  readonly #database: Database;
  readonly #directory: string;
  #underWay = 0;

  private constructor(database: Database, directory: string) {
    this.#database = database;
    this.#directory = directory;
  }

  /** Clears away what a server that was killed has left. */
  static async load(database: Database, home: string): Promise<Exports> {
    const directory = join(home, 'exports');
    await rm(directory, { recursive: true, force: true });
    return new Exports(database, directory);
  }

  /** The bytes of the file. If `left` is aborted before they are written, they never are. */
  async *samples(snapshot: Snapshot, format: TableFormat, left: AbortSignal): AsyncGenerator<Buffer> {
    demandAllSamples(snapshot.job, 'exported');
    yield* this.#send(async (path) => {
      await writeFile(path, '');
      return { writing: this.#database.copy((connection) => copySamples(connection, snapshot, format, path, left)) };
    });
  }

  /** The whole store, as of one commit. DuckDB writes its header last, so nothing is sent until then. */
  backup(): AsyncGenerator<Buffer> {
    return this.#send(async (path) => {
      await this.#database.copy((connection) => copyStore(connection, path));
      return { writing: Promise.resolve() };
    });
  }

  /** `begin` resolves when the file can be read as it grows. */
  async *#send(begin: (path: string) => Promise<{ writing: Promise<void> }>): AsyncGenerator<Buffer> {
    if (this.#underWay >= MOST_AT_ONCE) {
      throw new Refusal('unavailable', `${MOST_AT_ONCE} exports are under way. Try again when one has ended.`);
    }
    const path = join(this.#directory, randomUUID());
    let file: FileHandle | undefined;
    let writing: Promise<void> | undefined;
    this.#underWay++;
    try {
      await mkdir(this.#directory, { recursive: true });
      ({ writing } = await begin(path));
      writing.catch(() => {});
      file = await open(path);
      yield* follow(file, writing);
    } catch (error) {
      if (error instanceof Refusal) throw error;
      const cause = causeOf(error);
      throw new Refusal('unavailable', `The server could not write the export (${cause}). Check its disk for room.`);
    } finally {
      await writing?.catch(() => {});
      this.#underWay--;
      await file?.close();
      await rm(path, { force: true });
    }
  }
}
