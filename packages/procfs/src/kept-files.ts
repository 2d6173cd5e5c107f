// Opening a file under /proc costs more than reading it, so those that are read again and again are kept open.
import { closeSync, openSync } from 'node:fs';
import { readOpenFilesLimit } from './process.ts';
import { attempt, readFromStart, readSmall } from './read.ts';

/** Each pins a page of the kernel's memory. Sockets and pipes must always find room beside them. */
const MOST_KEPT = { files: 4096, shareOfLimit: 0.25 };

let room: number | undefined;

/** One process's files. A kept descriptor stays with its process, and reads nothing once the pid is another's. */
export class KeptFiles {
  #id: number;
  /** Null for a file that has been read, and is not open. */
  readonly #descriptors = new Map<string, number | null>();

  constructor(pid: number) {
    this.#id = pid;
  }

  get #directory(): string {
    return `/proc/${this.#id}/`;
  }

  /** From now on the process is read through this thread of it. */
  readThrough(threadId: number): void {
    if (threadId !== this.#id) this.release();
    this.#id = threadId;
  }

  /** As `readSmall`, by a name such as `stat`. A file is kept from its second read until `release`. */
  read(name: string): string | undefined {
    let fd = this.#descriptors.get(name);
    if (typeof fd !== 'number') {
      fd = fd === null ? this.#keep(name) : null;
      this.#descriptors.set(name, fd);
    }
    return fd === null ? readSmall(this.#directory + name) : readFromStart(fd);
  }

  release(): void {
    for (const fd of this.#descriptors.values()) {
      if (fd === null) continue;
      closeSync(fd);
      room = (room ?? 0) + 1;
    }
    this.#descriptors.clear();
  }

  #keep(name: string): number | null {
    room ??= Math.min(MOST_KEPT.files, (readOpenFilesLimit(process.pid)?.soft ?? 0) * MOST_KEPT.shareOfLimit);
    const fd = room >= 1 ? attempt(() => openSync(this.#directory + name, 'r')) : undefined;
    if (fd === undefined) return null;
    room--;
    return fd;
  }
}
