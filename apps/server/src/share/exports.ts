// DuckDB writes an export to a file, which is sent as it grows. So the first bytes leave at once, and a slow reader
// costs disk, but neither memory nor a connection to the store.

import { randomUUID } from 'node:crypto';
import { type FileHandle, mkdir, open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf, Refusal } from '@scansion/protocol';
import type { Snapshot } from '../jobs/snapshot.ts';
import { copySamples, type TableFormat } from '../store/copy-samples.ts';
import type { Database } from '../store/database.ts';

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

  /** The bytes of the file. If `left` is aborted before its turn, it is never written. */
  async *read({ head, job }: Snapshot, format: TableFormat, left: AbortSignal): AsyncGenerator<Buffer> {
    if (this.#underWay >= MOST_AT_ONCE) {
      throw new Refusal('unavailable', `${MOST_AT_ONCE} exports are under way. Try again when one has ended.`);
    }
    const path = join(this.#directory, randomUUID());
    let file: FileHandle | undefined;
    let writing: Promise<void> | undefined;
    this.#underWay++;
    try {
      await mkdir(this.#directory, { recursive: true });
      file = await open(path, 'w+');
      writing = this.#database.copy((connection) => {
        left.throwIfAborted();
        return copySamples(connection, head, job.name, format, path);
      });
      yield* follow(file, writing);
    } catch (error) {
      const cause = messageOf(error).split('\n', 1)[0];
      throw new Refusal('unavailable', `The server could not write the export (${cause}). Check its disk for room.`);
    } finally {
      await writing?.catch(() => {});
      this.#underWay--;
      await file?.close();
      await rm(path, { force: true });
    }
  }
}
