// Where each thread's time goes: running, waiting for a core, or blocked and on what.
import {
  classifyBlock,
  readSchedule,
  readStat,
  readThreadIds,
  readWait,
  readWchan,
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
  /** Samples since it was last seen asleep on something other than a lock. */
  samplesSinceOtherBlock: number;
  isAsleep: boolean;
  schedule: Schedule;
}

const NEVER_RAN: Schedule = { runSeconds: 0, waitSeconds: 0, turns: 0 };

function readBlock(stat: Stat, id: number): Block | undefined {
  const isFirst = id === stat.pid;
  const wchan = stat.state === 'R' && isFirst ? '0' : readWchan(stat.pid, id);
  // Only the first thread's state is at hand. For the others, having somewhere to sleep means being asleep.
  const asleep = stat.state === 'T' ? 'T' : wchan === '0' ? 'R' : 'S';
  let cause = classifyBlock(wchan, isFirst ? stat.state : asleep);
  if (cause === 'unknown' && !isFirst && readStat(stat.pid, id)?.state === 'D') cause = 'disk';
  return cause && { cause, wchan, wait: LOOKED_INTO.has(cause) ? readWait(stat.pid, id) : undefined };
}

function follow(stat: Stat, id: number, before: Thread | undefined, seconds: number): Thread {
  const schedule = readSchedule(stat.pid, id) ?? NEVER_RAN;
  const rate = (key: keyof Schedule) =>
    Math.max(0, schedule[key] - (before?.schedule[key] ?? 0)) / Math.max(seconds, 0.01);
  const slept = before?.isAsleep && before.schedule.runSeconds === schedule.runSeconds;
  const now = slept ? before.block : readBlock(stat, id);
  const running = Math.min(1, rate('runSeconds'));
  const waiting = Math.min(1 - running, rate('waitSeconds'));
  const rest = 1 - running - waiting;
  return {
    id,
    running,
    waiting,
    blocked: now || before?.isAsleep || (before && rest > COUNTER_LAG) ? rest : 0,
    turnsPerSecond: before ? rate('turns') : 0,
    block: now ?? before?.block,
    samplesSinceOtherBlock: now && now.cause !== 'lock' ? 0 : (before?.samplesSinceOtherBlock ?? Infinity) + 1,
    isAsleep: now !== undefined,
    schedule,
  };
}

export class ThreadWatch {
  #threads = new Map<number, Thread>();

  get all(): Thread[] {
    return [...this.#threads.values()];
  }

  /** The threads that ran, or waited for a core, for much of the last interval. */
  get busy(): Thread[] {
    return this.all.filter(({ running, waiting }) => running + waiting > BUSY_SHARE);
  }

  /** `seconds` is the time since the last call, or the age of a new process. `ran` is false if no thread woke. */
  measure(stat: Stat, seconds: number): { shares: Shares; ran: boolean } {
    const shares: Shares = {};
    const add = (activity: Activity, share: number) => {
      shares[activity] = (shares[activity] ?? 0) + share;
    };
    const ids = stat.threads === 1 ? [stat.pid] : readThreadIds(stat.pid);
    const threads = new Map<number, Thread>();
    let ran = ids.length !== this.#threads.size;
    for (const id of ids) {
      const before = this.#threads.get(id);
      const thread = follow(stat, id, before, seconds);
      threads.set(id, thread);
      ran ||= !before?.isAsleep || before.schedule.runSeconds !== thread.schedule.runSeconds;
      add('running', thread.running);
      add('waiting', thread.waiting);
      if (thread.blocked > 0) add(thread.block?.cause ?? 'unknown', thread.blocked);
    }
    this.#threads = threads;
    return { shares, ran };
  }
}
