// Every frame is written here before it is sent, and stays until the server has committed it.
// The file is a header line, then a frame a line. Its starter holds a lock on it for as long as it lives.
import {
  closeSync,
  fstatSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { type JobIdentity, LIMITS } from '@scansion/protocol';
import { openMemoryFile, tryLock } from '../process/libc.ts';

export const SPOOL_SUFFIX = '.spool';
const NEWLINE = 0x0a;

export interface SpoolHeader {
  version: 1;
  identity: JobIdentity;
  /** Null for the server of the home that holds the spool. */
  url: string | null;
  startedAt: number;
}

export function spoolPath(directory: string, { job, starter }: Pick<JobIdentity, 'job' | 'starter'>): string {
  return join(directory, `${job}.${starter}${SPOOL_SUFFIX}`);
}

export class Spool {
  readonly header: SpoolHeader;
  #fd: number;
  #path: string | undefined;
  #startBytes: number;
  #sentBytes: number;
  #endBytes: number;

  private constructor(header: SpoolHeader, fd: number, path: string | undefined, startBytes: number) {
    this.header = header;
    this.#fd = fd;
    this.#path = path;
    this.#startBytes = this.#sentBytes = startBytes;
    this.#endBytes = fstatSync(fd).size;
  }

  static create(directory: string, header: SpoolHeader): Spool {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    const path = spoolPath(directory, header.identity);
    const draft = path.slice(0, -SPOOL_SUFFIX.length);
    const fd = openSync(draft, 'wx+', 0o600);
    tryLock(fd);
    const headerBytes = writeSync(fd, `${JSON.stringify(header)}\n`);
    // It gets the name that others look for only once it is locked.
    renameSync(draft, path);
    return new Spool(header, fd, path, headerBytes);
  }

  static inMemory(header: SpoolHeader): Spool {
    return new Spool(header, openMemoryFile(), undefined, 0);
  }

  /** Takes over a spool whose starter has gone. Undefined if it is in use, or was written by a later release. */
  static adopt(path: string): Spool | undefined {
    const fd = openSync(path, 'r+');
    let spool: Spool | undefined;
    try {
      if (!tryLock(fd) || fstatSync(fd).nlink === 0) return undefined;
      const start = readAt(fd, 0, LIMITS.frameBytes);
      const headerBytes = start.indexOf(NEWLINE) + 1;
      const header: SpoolHeader = JSON.parse(start.toString('utf8', 0, headerBytes));
      if (header.version === 1) spool = new Spool(header, fd, path, headerBytes);
      return spool;
    } finally {
      if (!spool) closeSync(fd);
    }
  }

  get isOnDisk(): boolean {
    return this.#path !== undefined;
  }

  get isEmpty(): boolean {
    return this.#sentBytes === this.#endBytes;
  }

  get changedAt(): number {
    return fstatSync(this.#fd).mtimeMs;
  }

  /** Says whether the line was kept. The job's last frame is kept even past the cap. */
  append(line: string, isLast: boolean): boolean {
    const bytes = Buffer.from(`${line}\n`);
    if (!isLast && this.#endBytes + bytes.length > LIMITS.spoolBytes) return false;
    if (this.#write(bytes)) return true;
    // The disk is full. With nothing waiting on it, the server can still be kept up to date from memory.
    if (!this.isOnDisk || !this.isEmpty) return false;
    this.close();
    [this.#fd, this.#path] = [openMemoryFile(), undefined];
    this.#startBytes = this.#sentBytes = this.#endBytes = 0;
    return this.#write(bytes);
  }

  /** The oldest lines that wait, and what to call once the server has them. */
  nextBatch(): { lines: string[]; delivered(): void } {
    const bytes = readAt(this.#fd, this.#sentBytes, Math.min(this.#endBytes - this.#sentBytes, LIMITS.frameBytes));
    const lines: string[] = [];
    let length = 0;
    for (let end = bytes.indexOf(NEWLINE); end >= 0 && lines.length < LIMITS.framesPerBatch; ) {
      lines.push(bytes.toString('utf8', length, end));
      length = end + 1;
      end = bytes.indexOf(NEWLINE, length);
    }
    // What has no newline was cut off by a crash, and is passed over.
    return { lines, delivered: () => this.#advance(length || bytes.length) };
  }

  /** Removes the file, unless frames still wait in it or `keep` is set. */
  close(keep = false): void {
    if (this.#path && this.isEmpty && !keep) rmSync(this.#path, { force: true });
    closeSync(this.#fd);
  }

  #advance(bytes: number): void {
    this.#sentBytes = Math.min(this.#endBytes, this.#sentBytes + bytes);
    if (!this.isEmpty) return;
    ftruncateSync(this.#fd, this.#startBytes);
    this.#sentBytes = this.#endBytes = this.#startBytes;
  }

  #write(bytes: Buffer): boolean {
    try {
      if (writeSync(this.#fd, bytes, 0, bytes.length, this.#endBytes) < bytes.length) return false;
      this.#endBytes += bytes.length;
      return true;
    } catch {
      return false;
    }
  }
}

function readAt(fd: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(fd, bytes, 0, length, position));
}
