// Where each thread's time goes: running, waiting for a core, or blocked and on what.
import {
  classifyBlock,
  hasSchedstat,
  hasWchan,
  type KeptFiles,
  parseCoarseSchedule,
  parseSchedule,
  readStat,
  readThreadIds,
  readWait,
  type Schedule,
  type Stat,
  type Wait,
} from '@scansion/procfs';
import type { BlockCause } from '@scansion/protocol';

export type Activity = 'running' | 'waiting' | BlockCause;
/** How many threads, on average, did each thing. */
export type Shares = Partial<Record<Activity, number>>;

/** The kernel adds to a thread's counters only at ticks and switches, so a small remainder is not blocking. */
const COUNTER_LAG = 0.05;
const BUSY_SHARE = 0.2;
/** The causes that say too little without the system call. */
const LOOKED_INTO = new Set<BlockCause>(['lock', 'network', 'pipeRead', 'pipeWrite', 'unknown']);

export interface Block {
  cause: BlockCause;
  wchan: string;
  wait: Wait | undefined;
}

/** One thread over the last interval. */
export interface Thread {
  id: number;
  running: number;
  waiting: number;
  blocked: number;
  /** 0 for a thread that is seen for the first time. */
  turnsPerSecond: number;
  /** Where it was last seen blocked, which stands for all its blocked time. */
  block: Block | undefined;
  /** The address of the last mutex that it slept on and was woken from. */
  wokenFrom: string | undefined;
  /** Samples since it was last seen asleep on something other than a lock. */
  samplesSinceOtherBlock: number;
  isAsleep: boolean;
  schedule: Schedule;
}

const NEVER_RAN: Schedule = { runSeconds: 0, waitSeconds: 0, turns: 0 };

/** Undefined if the thread is not blocked. */
export function blockOf(pid: number, id: number, wchan: string, state: string): Block | undefined {
  const cause = classifyBlock(wchan, state);
  const wait = cause && LOOKED_INTO.has(cause) ? readWait(pid, id) : undefined;
  // Older kernels give both waits on a pipe one name, and only the system call tells them apart.
  if (cause === 'unknown' && wait?.on === 'descriptor' && wait.target.startsWith('pipe:') && wait.direction !== 'other')
    return { cause: wait.direction === 'read' ? 'pipeRead' : 'pipeWrite', wchan, wait };
  return cause && { cause, wchan, wait };
}

/** Whether it is the kernel that does not tell the cause. */
export const isHidden = ({ cause, wchan }: Block) => cause === 'unknown' && (!hasWchan() || wchan === 'pipe_wait');

/** The address of the mutex that it is asleep on. */
export function mutexOf({ isAsleep, block }: Thread): string | undefined {
  return isAsleep && block?.wait?.on === 'mutex' ? block.wait.address : undefined;
}

function readBlock(stat: Stat, files: KeptFiles, id: number): Block | undefined {
  const isFirst = id === stat.liveThreadId;
  const wchan = (stat.state === 'R' && isFirst) || !hasWchan() ? '0' : (files.read(`task/${id}/wchan`) ?? '0');
  // Only the first thread's state is at hand. For the others, having somewhere to sleep means being asleep.
  if (isFirst || stat.state === 'T') return blockOf(stat.pid, id, wchan, stat.state);
  if (wchan === '0' && hasWchan()) return undefined;
  const isNamed = classifyBlock(wchan, 'S') !== 'unknown';
  return blockOf(stat.pid, id, wchan, isNamed ? 'S' : (readStat(stat.pid, id)?.state ?? 'S'));
}

function readSchedule(files: KeptFiles, id: number): Schedule | undefined {
  if (hasSchedstat()) return parseSchedule(files.read(`task/${id}/schedstat`));
  return parseCoarseSchedule(files.read(`task/${id}/stat`), files.read(`task/${id}/status`));
}

function follow(stat: Stat, files: KeptFiles, id: number, before: Thread | undefined, seconds: number): Thread {
  const schedule = readSchedule(files, id) ?? NEVER_RAN;
  const rate = (key: keyof Schedule) =>
    Math.max(0, schedule[key] - (before?.schedule[key] ?? 0)) / Math.max(seconds, 0.01);
  const slept = before?.isAsleep && rate('runSeconds') + rate('turns') === 0;
  const now = slept ? before.block : readBlock(stat, files, id);
  const running = Math.min(1, rate('runSeconds'));
  const waiting = Math.min(1 - running, rate('waitSeconds'));
  const rest = 1 - running - waiting;
  return {
    id,
    running,
    waiting,
    blocked: now || before?.isAsleep || (before && rest > COUNTER_LAG) ? rest : 0,
    turnsPerSecond: before ? rate('turns') : 0,
    // Where the wait for a core is not counted, the rest of a thread that was awake at both looks may be just that.
    block: now ?? (hasSchedstat() || before?.isAsleep ? before?.block : undefined),
    wokenFrom: (before && !slept ? mutexOf(before) : undefined) ?? before?.wokenFrom,
    samplesSinceOtherBlock: now && now.cause !== 'lock' ? 0 : (before?.samplesSinceOtherBlock ?? Infinity) + 1,
    // The kernel names no place for a thread that has yet to leave its core's queue, so that one is read again.
    isAsleep: now !== undefined && !(now.cause === 'unknown' && now.wchan === '0' && hasWchan()),
    schedule,
  };
}

function sharesOf(threads: readonly Thread[]): Shares {
  const shares: Shares = {};
  const add = (activity: Activity, share: number) => {
    if (share > 0) shares[activity] = (shares[activity] ?? 0) + share;
  };
  for (const { running, waiting, blocked, block } of threads) {
    add('running', running);
    add('waiting', waiting);
    add(block?.cause ?? 'unknown', blocked);
  }
  return shares;
}

export class ThreadWatch {
  all: readonly Thread[] = [];
  /** The threads that ran, or waited for a core, for much of the last interval. */
  busy: readonly Thread[] = [];
  shares: Shares = {};
  /** Whether every thread was asleep at the last look. */
  areAsleep = false;

  /** `seconds` is the time since the last call, or the age of a new process. */
  measure(stat: Stat, files: KeptFiles, seconds: number): void {
    const before = new Map(this.all.map((thread) => [thread.id, thread]));
    const isAlive = (id: number) => id !== stat.pid || id === stat.liveThreadId;
    const ids = stat.threads === 1 ? [stat.liveThreadId] : readThreadIds(stat.pid).filter(isAlive);
    // The files of threads that have ended must not pile up.
    if (ids.filter((id) => before.has(id)).length < before.size) files.release();
    this.all = ids.map((id) => follow(stat, files, id, before.get(id), seconds));
    this.busy = this.all.filter(({ running, waiting }) => running + waiting > BUSY_SHARE);
    this.areAsleep = this.all.every(({ isAsleep }) => isAsleep);
    this.shares = sharesOf(this.all);
  }

  /** In place of `measure`, when none has woken: each is still blocked where it was. */
  rest(): void {
    this.all = this.all.map((thread) => ({ ...thread, running: 0, waiting: 0, blocked: 1, turnsPerSecond: 0 }));
    this.busy = [];
    this.shares = sharesOf(this.all);
  }

  /** Call it before `measure`, with the samples that passed since the last. */
  wake(restedSamples: number): void {
    for (const thread of this.all) if (thread.block?.cause === 'lock') thread.samplesSinceOtherBlock += restedSamples;
  }
}
