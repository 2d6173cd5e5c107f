// The file under a spool. It always ends in some spare room, so that a full disk can still take the job's end.
import {
  closeSync,
  constants,
  copyFileSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from '@scansion/procfs';
import type { JobIdentity } from '@scansion/protocol';
import { tryLock } from '../process/libc.ts';
import { damagedPath, SILENT_SUFFIX } from './file-faults.ts';
import { formatHeader, type Header } from './format.ts';

export const SPOOL_SUFFIX = '.spool';
const SPARE = Buffer.alloc(512, ' ');

export function spoolPath(directory: string, { job, starter }: Pick<JobIdentity, 'job' | 'starter'>): string {
  return join(directory, `${job}.${starter}${SPOOL_SUFFIX}`);
}

/** Each method throws if the disk refuses. */
export class SpoolFile {
  path: string;
  readonly startBytes: number;
  endBytes = 0;
  readonly #fd: number;

  private constructor(path: string, header: Header) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    this.path = path;
    this.#fd = openSync(path, 'wx+', 0o600);
    try {
      this.append(Buffer.from(formatHeader(header)));
    } catch (error) {
      this.remove();
      throw error;
    }
    this.startBytes = this.endBytes;
  }

  /** Its starter holds a lock on it for as long as it lives. Only then does it get the name that others look for. */
  static inHome(directory: string, header: Header): SpoolFile {
    const path = spoolPath(directory, header.identity);
    const file = new SpoolFile(path.slice(0, -SPOOL_SUFFIX.length), header);
    tryLock(file.#fd);
    renameSync(file.path, path);
    file.path = path;
    return file;
  }

  /** No file is overwritten, and none is shared, since hosts that append to one file over NFS lose lines. */
  static forRecording(path: string, header: Header): SpoolFile {
    const own = `${header.identity.job}.${header.identity.starter}`;
    const there = statSync(path, { throwIfNoEntry: false });
    if (path.endsWith('/') || there?.isDirectory()) {
      return new SpoolFile(join(path, `${own}.scansion`), header);
    }
    if (there && !there.isFile()) throw new Error('it is not a plain file');
    try {
      return new SpoolFile(path, header);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      return new SpoolFile(`${path}.${own}`, header);
    }
  }

  /** The header's length must be as it was. */
  redate(header: Header): void {
    const bytes = Buffer.from(formatHeader(header));
    if (bytes.length === this.startBytes) this.#write(bytes, 0);
  }

  append(line: Buffer): void {
    this.#write(Buffer.concat([line, SPARE]), this.endBytes);
    this.endBytes += line.length;
  }

  /** A short last line, which takes the spare room. */
  appendLast(line: Buffer): void {
    this.#write(line, this.endBytes);
    this.endBytes += line.length;
  }

  /** What has been cut from the file by someone else reads as zeros. */
  read(position: number, length: number): Buffer {
    const bytes = Buffer.alloc(Math.min(length, this.endBytes - position));
    readSync(this.#fd, bytes, 0, bytes.length, position);
    return bytes;
  }

  /** Drops the frames. Any that stay behind in the spare room are ones that the server has. */
  empty(): void {
    ftruncateSync(this.#fd, this.startBytes + SPARE.length);
    this.endBytes = this.startBytes;
  }

  copyAside(): string {
    const aside = damagedPath(this.path);
    copyFileSync(this.path, aside, constants.COPYFILE_EXCL);
    return aside;
  }

  /** A network file system may tell of a lost write only now. */
  keep(): void {
    if (fstatSync(this.#fd).nlink === 0) throw new Error('it was removed while the job ran');
    ftruncateSync(this.#fd, this.endBytes);
    this.#takeBack();
    fsyncSync(this.#fd);
    closeSync(this.#fd);
  }

  remove(): void {
    this.#takeBack();
    rmSync(this.path, { force: true });
    closeSync(this.#fd);
  }

  #takeBack(): void {
    if (this.path.endsWith(SPOOL_SUFFIX)) attempt(() => renameSync(this.path + SILENT_SUFFIX, this.path));
  }

  #write(bytes: Buffer, position: number): void {
    for (let done = 0; done < bytes.length; ) {
      done += writeSync(this.#fd, bytes, done, bytes.length - done, position + done);
    }
  }
}
