// Whether a spool's starter still lives. It holds a lock on the file, but on some network file systems a lock is local
// to its node. So a free lock proves nothing about another machine's starter, until one of that machine's has been seen.
import { closeSync, fstatSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { constants, hostname, uptime } from 'node:os';
import { attempt } from '@scansion/procfs';
import { type Frame, once } from '@scansion/protocol';
import koffi from 'koffi';
import { bind } from '../process/libc.ts';
import { type Header, LONGEST_LINE_BYTES, type Machine, NEWLINE, parseJson, seedOf, unseal } from './format.ts';

const [LOCK_SH, LOCK_NB] = [1, 4];
const flock = bind('int flock(int, int)');

const readBoot = once(() => attempt(() => readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').trim()));
export const thisMachine = (): Machine => ({ host: hostname(), boot: readBoot() });

/** The hosts whose locks have been seen from here. */
const sharingLocks = new Set<string>();

/** A host's name may be another's too. Then its files have changed since this one booted. */
function isHere({ host, boot }: Machine, path: string): boolean {
  if (host !== hostname()) return false;
  return boot === undefined || boot === readBoot() || statSync(path).mtimeMs < Date.now() - uptime() * 1000;
}

/** A shared lock, so that two who ask at once do not take each other for the starter. */
function isLocked(fd: number): boolean {
  return flock(fd, LOCK_SH | LOCK_NB) !== 0 && koffi.errno() === constants.errno.EWOULDBLOCK;
}

/** The last line of a spool whose starter has cut off the spare room, as it does when it closes the file. */
function readClosingLine(fd: number): string | undefined {
  const { size } = fstatSync(fd);
  const readEnd = (most: number) => {
    const bytes = Buffer.alloc(Math.min(size, most));
    readSync(fd, bytes, 0, bytes.length, size - bytes.length);
    return bytes;
  };
  if (readEnd(1)[0] !== NEWLINE) return undefined;
  const end = readEnd(LONGEST_LINE_BYTES);
  return end.toString('utf8', end.lastIndexOf(NEWLINE, -2) + 1);
}

function withFile<Result>(path: string, work: (fd: number) => Result): Result {
  const fd = openSync(path, 'r');
  try {
    return work(fd);
  } finally {
    closeSync(fd);
  }
}

/** For a spool whose header cannot say who writes it. */
export const looksClosed = (path: string) => withFile(path, readClosingLine) !== undefined;

export type WriterState = 'alive' | 'gone' | 'unknown';

/** Throws if the file has gone. */
export function readWriterState(path: string, header: Header): WriterState {
  const machine = header.machine ?? { host: header.identity.host };
  if (isHere(machine, path)) return withFile(path, isLocked) ? 'alive' : 'gone';
  return withFile(path, (fd) => {
    const lastFrame = parseJson<Frame>(unseal(readClosingLine(fd) ?? '', seedOf(header)));
    if (lastFrame?.end) return 'gone';
    if (!isLocked(fd)) return sharingLocks.has(machine.host) ? 'gone' : 'unknown';
    sharingLocks.add(machine.host);
    return 'alive';
  });
}
