// What a blocked thread waits on, from the system call that it sleeps in.
import { readFileSync } from 'node:fs';
import { readDescriptor, readDescriptors } from './process.ts';
import { attempt, readSmall } from './read.ts';
import { readStat } from './stat.ts';

export type Wait =
  | { on: 'mutex' | 'barrier' | 'condition'; address: string }
  /** `target` is as `readDescriptor` gives it. */
  | { on: 'descriptor'; target: string };

// After the futex: read, write, their vector and positioned forms, fsync, fdatasync, sync_file_range, flock, fcntl,
// sendfile, connect, and the four that send and receive. Each takes a descriptor first.
const [FUTEX, ...ON_DESCRIPTOR] =
  process.arch === 'x64'
    ? [202, 0, 1, 17, 18, 19, 20, 74, 75, 277, 73, 72, 40, 42, 44, 45, 46, 47]
    : [98, 63, 64, 67, 68, 65, 66, 82, 83, 84, 32, 25, 71, 203, 206, 207, 211, 212];

const [FUTEX_WAIT, FUTEX_PRIVATE, FUTEX_WAIT_BITSET] = [0, 0x80, 9];
/** The value that glibc and Rust give a mutex that has waiters. */
const CONTENDED = 2;

/** A futex does not say what it is, but each kind of lock waits on it in its own way. */
function classifyFutex(operation: number, value: number, isTimed: boolean): 'mutex' | 'barrier' | 'condition' {
  const command = operation & ~FUTEX_PRIVATE;
  if (isTimed) return 'condition';
  if (value === CONTENDED && (command === FUTEX_WAIT || command === FUTEX_WAIT_BITSET)) return 'mutex';
  return command === FUTEX_WAIT && value !== 0 ? 'barrier' : 'condition';
}

/** A system call and its first four arguments. */
export function parseCall(text = ''): { number: number; words: bigint[] } | undefined {
  const [, number, words] = /^(\d{1,9})((?: 0x[\da-f]{1,16}){4}) /.exec(text) ?? [];
  return words === undefined ? undefined : { number: Number(number), words: words.trim().split(' ').map(BigInt) };
}

/** Undefined if it runs, waits in another call, or may not be traced by us. */
export function readWait(pid: number, threadId: number): Wait | undefined {
  const call = parseCall(readSmall(`/proc/${pid}/task/${threadId}/syscall`));
  if (!call) return undefined;
  const [first = 0n, operation, value, timeout] = call.words;
  if (call.number === FUTEX) {
    const on = classifyFutex(Number(operation), Number(value), timeout !== 0n);
    // One of glibc's conditions takes turns between two neighbouring words.
    return { on, address: `0x${(on === 'condition' ? first & ~7n : first).toString(16)}` };
  }
  const target = ON_DESCRIPTOR.includes(call.number) ? readDescriptor(threadId, Number(first)) : undefined;
  return target === undefined ? undefined : { on: 'descriptor', target };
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
