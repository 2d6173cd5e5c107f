// What a blocked thread waits on, from the system call that it sleeps in.
import { readFileSync } from 'node:fs';
import { readDescriptor, readDescriptors } from './process.ts';
import { attempt, readBytes, readSmall } from './read.ts';
import { readStat } from './stat.ts';

export type Wait =
  | { on: 'mutex' | 'barrier' | 'condition'; address: string }
  /** `target` is as `readDescriptor` gives it. */
  | { on: 'descriptor'; target: string; direction: 'read' | 'write' | 'other' };

// Each but the futex takes a descriptor first. Those that read and write: the plain, vector and positioned forms, and
// two for sockets; and sendfile. The others: fsync, fdatasync, sync_file_range, flock, fcntl and connect.
const CALLS =
  process.arch === 'x64'
    ? { futex: 202, read: [0, 19, 17, 45, 47], write: [1, 20, 18, 44, 46, 40], other: [74, 75, 277, 73, 72, 42] }
    : { futex: 98, read: [63, 65, 67, 207, 212], write: [64, 66, 68, 206, 211, 71], other: [82, 83, 84, 32, 25, 203] };
const DIRECTIONS = ['read', 'write', 'other'] as const;

const [FUTEX_WAIT, FUTEX_PRIVATE, FUTEX_WAIT_BITSET] = [0, 0x80, 9];
/** The value that each library gives a mutex that has waiters. Rust's is glibc's. */
const CONTENDED = { glibc: 2, libgomp: 0xffff_ffff, musl: 0x8000_0010 };
/** The start of glibc's mutex: the futex, a count, and the id of the thread that holds it. */
const GLIBC_MUTEX = { bytes: 12, ownerAt: 8 };

/** A futex does not say what it is, but each kind of lock waits on it in its own way. */
function classifyFutex(operation: number, value: number, isTimed: boolean): 'mutex' | 'barrier' | 'condition' {
  const command = operation & ~FUTEX_PRIVATE;
  if (isTimed) return 'condition';
  if (command === FUTEX_WAIT_BITSET) return value === CONTENDED.glibc ? 'mutex' : 'condition';
  if (command !== FUTEX_WAIT || value === 0) return 'condition';
  return Object.values(CONTENDED).includes(value) ? 'mutex' : 'barrier';
}

/** What stands where glibc records a mutex's holder. For another library's mutex it is the id of no thread of the job. */
export function readMutexOwner(threadId: number, address: string): number | undefined {
  const mutex = readBytes(threadId, BigInt(address), GLIBC_MUTEX.bytes);
  return mutex?.readUInt32LE(0) === CONTENDED.glibc ? mutex.readUInt32LE(GLIBC_MUTEX.ownerAt) : undefined;
}

/** A system call and its arguments. Last come the thread's stack pointer and its address in the code. */
export function parseCall(text = ''): { number: number; words: bigint[] } | undefined {
  const [, number, words] = /^(\d{1,9})((?: 0x[\da-f]{1,16}){4,8})\s/.exec(text) ?? [];
  return words === undefined ? undefined : { number: Number(number), words: words.trim().split(' ').map(BigInt) };
}

export const readCall = (pid: number, threadId: number) =>
  parseCall(readSmall(`/proc/${pid}/task/${threadId}/syscall`));

/** Whether it sleeps on a futex with no time limit. */
export function sleepsUntilWoken(pid: number, threadId: number): boolean {
  const call = readCall(pid, threadId);
  return call?.number === CALLS.futex && call.words[3] === 0n;
}

/** The process that holds the file lock which this one waits for. */
export function readLockHolder(
  pid: number,
  locks = attempt(() => readFileSync('/proc/locks', 'latin1')) ?? '',
): number | undefined {
  const lock = new RegExp(`^(\\d+): +-> \\S+ +\\S+ +\\S+ +${pid} `, 'm').exec(locks)?.[1];
  const holder = lock && new RegExp(`^${lock}: \\w+ +\\S+ +\\S+ +(\\d+) `, 'm').exec(locks)?.[1];
  return holder ? Number(holder) : undefined;
}

/** Undefined if it runs, waits in another call, or may not be traced by us. */
export function readWait(pid: number, threadId: number): Wait | undefined {
  const call = readCall(pid, threadId);
  if (!call) return undefined;
  const [first = 0n, operation, value = 0n, timeout] = call.words;
  if (call.number === CALLS.futex) {
    const on = classifyFutex(Number(operation), Number(BigInt.asUintN(32, value)), timeout !== 0n);
    // One of glibc's conditions takes turns between two neighbouring words.
    return { on, address: `0x${(on === 'condition' ? first & ~7n : first).toString(16)}` };
  }
  const direction = DIRECTIONS.find((each) => CALLS[each].includes(call.number));
  const target = direction && readDescriptor(threadId, Number(first));
  return direction && target ? { on: 'descriptor', target, direction } : undefined;
}

const ESTABLISHED = '01';

/** This reads the host's whole table of connections, so ask seldom. */
export function hasTcpConnection(pid: number): boolean {
  const sockets = new Set([...readDescriptors(pid).values()].filter((target) => target.startsWith('socket:')));
  const id = readStat(pid)?.liveThreadId ?? pid;
  const listsOne = (table: string) =>
    attempt(() => readFileSync(`/proc/${id}/net/${table}`, 'latin1'))
      ?.split('\n')
      .map((line) => line.trim().split(/ +/))
      .some((fields) => fields[3] === ESTABLISHED && sockets.has(`socket:[${fields[9]}]`));
  return sockets.size > 0 && ['tcp', 'tcp6'].some(listsOne);
}
