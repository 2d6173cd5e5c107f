import { countOf, readSmall } from './read.ts';

/** USER_HZ, which is 100 on every architecture that Node runs on. */
export const TICKS_PER_SECOND = 100;
const PF_FORKNOEXEC = 0x40;

export interface Stat {
  pid: number;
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
  const fields = text.slice(close + 2).split(' ', 22);
  const number = (position: number) => countOf(fields[position - 3]) ?? 0;
  const [pid, startTicks] = [countOf(text), countOf(fields[22 - 3])];
  if (open < 0 || close < open || pid === undefined || startTicks === undefined) return undefined;
  return {
    pid,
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
    faults: number(10) + number(12),
    memoryStamp: `${number(10) + number(12)} ${number(23)} ${number(24)}`,
    threads: number(20),
    startTicks,
  };
}

export function readStat(pid: number, threadId?: number): Stat | undefined {
  return parseStat(readSmall(threadId === undefined ? `/proc/${pid}/stat` : `/proc/${pid}/task/${threadId}/stat`));
}

/** A process whose first thread has left shows as a zombie while its other threads work on. */
export function hasExited(stat: Stat): boolean {
  return (stat.state === 'Z' || stat.state === 'X') && stat.threads <= 1;
}
