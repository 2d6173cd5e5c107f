import { countOf, listNumbers, readSmall } from './read.ts';

/** USER_HZ, which is 100 on every architecture that Node runs on. */
export const TICKS_PER_SECOND = 100;
const PF_FORKNOEXEC = 0x40;
const SIGCHLD_BIT = 1 << 16;

export interface Stat {
  pid: number;
  /**
   * The first thread that is alive, whose `state` this is. It is the pid unless that thread has left before the others.
   * `/proc/THREAD` then shows the memory, files and counters that `/proc/PID` has lost.
   */
  liveThreadId: number;
  name: string;
  state: string;
  parentPid: number;
  groupId: number;
  /** Forked and still its parent's program, so it may share the parent's memory. */
  forkedOnly: boolean;
  cpuSeconds: number;
  /** Of the descendants that it has waited for. */
  childrenCpuSeconds: number;
  /** The part of its CPU time that the kernel took, and its page faults that needed storage. */
  systemSeconds: number;
  majorFaults: number;
  childrenSystemSeconds: number;
  childrenMajorFaults: number;
  hasReaped: boolean;
  /** Of both kinds. Every child has some, so this grows with each child that it collects. */
  childrenFaults: number;
  /** The kernel then discards each child that ends, with its counters. */
  ignoresChildren: boolean;
  /** Its page faults of both kinds. */
  faults: number;
  /** It changes with any of those, and with the size of its memory, mapped or resident. */
  memoryStamp: string;
  threads: number;
  /** Since boot. With the pid, this is a process's identity. */
  startTicks: number;
}

export function parseStat(text = ''): Stat | undefined {
  // The name may hold spaces and brackets of its own, so only the last bracket can end it.
  const open = text.indexOf('(');
  const close = text.lastIndexOf(')');
  const fields = text.slice(close + 2).split(' ', 31);
  const number = (position: number) => countOf(fields[position - 3]) ?? 0;
  const [pid, startTicks] = [countOf(text), countOf(fields[22 - 3])];
  if (open < 0 || close < open || pid === undefined || startTicks === undefined) return undefined;
  return {
    pid,
    liveThreadId: pid,
    name: text.slice(open + 1, close),
    state: fields[0] ?? '',
    parentPid: number(4),
    groupId: number(5),
    forkedOnly: (number(9) & PF_FORKNOEXEC) !== 0,
    cpuSeconds: (number(14) + number(15)) / TICKS_PER_SECOND,
    childrenCpuSeconds: (number(16) + number(17)) / TICKS_PER_SECOND,
    systemSeconds: number(15) / TICKS_PER_SECOND,
    majorFaults: number(12),
    childrenSystemSeconds: number(17) / TICKS_PER_SECOND,
    childrenMajorFaults: number(13),
    hasReaped: number(11) + number(16) + number(17) > 0,
    childrenFaults: number(11) + number(13),
    ignoresChildren: (number(33) & SIGCHLD_BIT) !== 0,
    faults: number(10) + number(12),
    memoryStamp: `${number(10) + number(12)} ${number(23)} ${number(24)}`,
    threads: number(20),
    startTicks,
  };
}

const isDead = ({ state }: Stat) => state === 'Z' || state === 'X';

/** A process whose first thread has left shows as a zombie while its other threads work on. This describes those. */
export function throughLiveThread(stat: Stat | undefined): Stat | undefined {
  if (!stat || !isDead(stat) || stat.threads <= 1) return stat;
  for (const id of listNumbers(`/proc/${stat.pid}/task`)) {
    const thread = id === stat.pid ? undefined : readStat(stat.pid, id);
    if (!thread || isDead(thread)) continue;
    const memoryStamp = `${stat.faults} ${thread.memoryStamp}`;
    return { ...stat, liveThreadId: id, state: thread.state, threads: stat.threads - 1, memoryStamp };
  }
  return stat;
}

export function readStat(pid: number, threadId?: number): Stat | undefined {
  if (threadId !== undefined) return parseStat(readSmall(`/proc/${pid}/task/${threadId}/stat`));
  return throughLiveThread(parseStat(readSmall(`/proc/${pid}/stat`)));
}

/** What `read` gives for the pid or, if that is nothing because the first thread has left, for a live thread. */
export function readOfLiveThread<Value>(pid: number, read: (id: number) => Value | undefined): Value | undefined {
  const value = read(pid);
  if (value !== undefined) return value;
  const id = readStat(pid)?.liveThreadId ?? pid;
  return id === pid ? undefined : read(id);
}

export function hasExited(stat: Stat): boolean {
  return isDead(stat) && stat.threads <= 1;
}
