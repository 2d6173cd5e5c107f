// Where each thread's time goes: running, waiting for a core, or blocked and on what.
import { classifyBlock, readSchedule, readThreadIds, readWchan, type Schedule, type Stat } from '@scansion/procfs';
import type { BlockCause } from '@scansion/protocol';

export type Activity = 'running' | 'waiting' | BlockCause;
/** How many threads, on average, did each thing. */
export type Shares = Partial<Record<Activity, number>>;

/** The kernel adds to a thread's counters only at ticks and switches, so a small remainder is not blocking. */
const COUNTER_LAG = 0.05;
const BUSY_SHARE = 0.2;

interface Thread extends Schedule {
  cause: BlockCause | undefined;
}

export class ThreadWatch {
  /** The threads that ran, or waited for a core, for much of the last interval. */
  busyIds: number[] = [];
  #threads = new Map<number, Thread>();

  get ids(): number[] {
    return [...this.#threads.keys()];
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
    this.busyIds = [];
    for (const id of ids) {
      const before = this.#threads.get(id);
      const schedule = readSchedule(stat.pid, id);
      const slept = before?.cause !== undefined && before.runSeconds === schedule?.runSeconds;
      ran ||= !slept;
      const blockedOn = slept ? before.cause : this.#readCause(stat, id);
      const { runSeconds, waitSeconds } = schedule ?? { runSeconds: 0, waitSeconds: 0 };
      threads.set(id, { runSeconds, waitSeconds, cause: blockedOn });
      const share = (now: number, then = 0) => Math.max(0, now - then) / Math.max(seconds, 0.01);
      const running = Math.min(1, share(runSeconds, before?.runSeconds));
      const waiting = Math.min(1 - running, share(waitSeconds, before?.waitSeconds));
      const rest = 1 - running - waiting;
      const cause = blockedOn ?? before?.cause;
      if (running + waiting > BUSY_SHARE) this.busyIds.push(id);
      add('running', running);
      add('waiting', waiting);
      if (cause) add(cause, rest);
      else if (rest > COUNTER_LAG && before) add('unknown', rest);
    }
    this.#threads = threads;
    return { shares, ran };
  }

  #readCause(stat: Stat, id: number): BlockCause | undefined {
    const wchan = stat.state === 'R' && id === stat.pid ? '0' : readWchan(stat.pid, id);
    // Only the first thread's state is at hand. For the others, having somewhere to sleep means being asleep.
    const asleep = stat.state === 'T' ? 'T' : wchan === '0' ? 'R' : 'S';
    return classifyBlock(wchan, id === stat.pid ? stat.state : asleep);
  }
}
