// The descriptors that a thread in poll, select or epoll waits for.
import { readBytes, readSmall } from './read.ts';
import { readCall } from './waits.ts';

export interface Polled {
  fd: number;
  reads: boolean;
  writes: boolean;
  /** Such a descriptor stays in an epoll set whether or not the program waits for it now. */
  isEdgeTriggered?: boolean;
}

const CALLS =
  process.arch === 'x64'
    ? { poll: [7, 271], select: [23, 270], epoll: [232, 281, 441] }
    : { poll: [73], select: [72], epoll: [22, 441] };
const [POLLIN, POLLOUT, EPOLLET] = [1, 4, 1 << 31];
const POLLFD_BYTES = 8;
const MOST_DESCRIPTORS = 256;

function readPollSet(threadId: number, address: bigint, count: number): Polled[] | undefined {
  const entries = readBytes(threadId, address, count * POLLFD_BYTES);
  if (!entries) return undefined;
  return Array.from({ length: count }, (_, index) => {
    const events = entries.readInt16LE(index * POLLFD_BYTES + 4);
    const fd = entries.readInt32LE(index * POLLFD_BYTES);
    return { fd, reads: (events & POLLIN) !== 0, writes: (events & POLLOUT) !== 0 };
  });
}

function readSelectSets(threadId: number, count: number, addresses: bigint[]): Polled[] | undefined {
  const length = Math.ceil(count / 8);
  const [reads, writes] = addresses.map((at) => (at === 0n ? Buffer.alloc(length) : readBytes(threadId, at, length)));
  if (!reads || !writes) return undefined;
  const has = (set: Buffer, fd: number) => ((set[fd >> 3] ?? 0) & (1 << (fd & 7))) !== 0;
  return Array.from({ length: count }, (_, fd) => ({ fd, reads: has(reads, fd), writes: has(writes, fd) }));
}

function readEpollSet(threadId: number, epollFd: number): Polled[] | undefined {
  const text = readSmall(`/proc/${threadId}/fdinfo/${epollFd}`);
  if (text === undefined) return undefined;
  return [...text.matchAll(/^tfd: +(\d+) events: +([\da-f]+)/gm)].map(([, fd, mask = '']) => {
    const has = (bit: number) => (Number.parseInt(mask, 16) & bit) !== 0;
    return { fd: Number(fd), reads: has(POLLIN), writes: has(POLLOUT), isEdgeTriggered: has(EPOLLET) };
  });
}

/** Undefined if the thread is in another call by now, or may not be traced by us. */
export function readPolled(pid: number, threadId: number): Polled[] | undefined {
  const call = readCall(pid, threadId);
  if (!call) return undefined;
  const [first = 0n, second = 0n, third = 0n] = call.words;
  const intOf = (word: bigint) => Number(BigInt.asUintN(32, word));
  const countOf = (word: bigint) => Math.min(MOST_DESCRIPTORS, intOf(word));
  let polled: Polled[] | undefined;
  if (CALLS.poll.includes(call.number)) polled = readPollSet(threadId, first, countOf(second));
  else if (CALLS.select.includes(call.number)) polled = readSelectSets(threadId, countOf(first), [second, third]);
  else if (CALLS.epoll.includes(call.number)) polled = readEpollSet(threadId, intOf(first));
  return polled?.filter(({ fd, reads, writes }) => fd >= 0 && (reads || writes));
}

/** By call, the argument that holds its time limit, and whether that is a pointer or milliseconds. */
const TIME_LIMITS = new Map<number, [at: number, isPointer: boolean]>(
  process.arch === 'x64'
    ? [
        [7, [2, false]],
        [271, [2, true]],
        [23, [4, true]],
        [270, [4, true]],
        [232, [3, false]],
        [281, [3, false]],
      ]
    : [
        [73, [2, true]],
        [72, [4, true]],
        [22, [3, false]],
      ],
);

/** Whether it is in poll, select or epoll with no time limit. */
export function pollsUntilReady(pid: number, threadId: number): boolean {
  const call = readCall(pid, threadId);
  const [at, isPointer] = TIME_LIMITS.get(call?.number ?? -1) ?? [];
  const limit = at === undefined ? undefined : call?.words[at];
  return limit !== undefined && (isPointer ? limit === 0n : BigInt.asIntN(32, limit) < 0n);
}
