// Follows the job's processes from one sweep to the next.
import {
  hasExited,
  type Memory,
  readArguments,
  readChildren,
  readIo,
  readMemory,
  readStat,
  readUptimeSeconds,
  type Stat,
  TICKS_PER_SECOND,
} from '@scansion/procfs';
import type { Holdup } from './holdups.ts';
import { type Shares, type Thread, ThreadWatch } from './threads.ts';
import { greatest, minus, NO_USAGE, plus } from './usage.ts';

export class WatchedProcess {
  stat: Stat;
  parent: WatchedProcess | undefined;
  argv: string[] = [];
  ageSeconds = 0;
  memory: Memory | undefined;
  shares: Shares = {};
  holdups = new Map<Thread, Holdup>();
  /** The share of the last sample that it spent inside MPI, where it spins. */
  mpiShare = 0;
  /** Whether its I/O counters are closed to us. */
  closed = false;
  /** By itself, and by the children that it has collected: in all, and since the sweep before. */
  own = NO_USAGE;
  collected = NO_USAGE;
  ownGain = NO_USAGE;
  collectedGain = NO_USAGE;
  readonly threads = new ThreadWatch();

  constructor(stat: Stat) {
    this.stat = stat;
  }

  get busyThreadIds(): number[] {
    return this.threads.busy.map(({ id }) => id);
  }

  /** How many of its threads, on average, were held up in this way. */
  heldUp(kind: Holdup): number {
    // A rank that waits for a core inside MPI is counted once, as waiting for the core.
    let threads = kind === 'sync' ? this.mpiShare * Math.max(0, 1 - (this.shares.waiting ?? 0)) : 0;
    for (const [thread, holdup] of this.holdups) if (holdup === kind) threads += thread.blocked;
    return threads;
  }

  /** Returns the children, unless it slept throughout and so can have no new ones. */
  update(stat: Stat, uptimeSeconds: number, intervalSeconds: number): number[] {
    const isNew = this.ageSeconds === 0;
    const changedProgram = stat.name !== this.stat.name || stat.forkedOnly !== this.stat.forkedOnly;
    this.stat = stat;
    this.ageSeconds = Math.max(0.005, uptimeSeconds - stat.startTicks / TICKS_PER_SECOND);
    this.ownGain = NO_USAGE;
    this.collectedGain = NO_USAGE;
    const { shares, ran } = hasExited(stat)
      ? { shares: {}, ran: true }
      : this.threads.measure(stat, isNew ? this.ageSeconds : intervalSeconds);
    this.shares = shares;
    if (!ran) return [];
    if (isNew || changedProgram || this.argv.length === 0) this.argv = readArguments(stat.pid) ?? [];
    this.memory = readMemory(stat.pid);
    this.#count();
    return this.threads.all.flatMap(({ id }) => readChildren(stat.pid, id));
  }

  #count(): void {
    const { pid, cpuSeconds, systemSeconds, majorFaults, hasReaped } = this.stat;
    const io = readIo(pid);
    // An exiting process closes the file too, but has no memory left by then.
    this.closed = !io && readMemory(pid) !== undefined;
    const all = { ...NO_USAGE, ...io };
    const ofThreads = () =>
      this.threads.all.map(({ id }) => ({ ...NO_USAGE, ...readIo(pid, id) })).reduce(plus, NO_USAGE);
    const own = greatest(this.own, { ...(hasReaped ? ofThreads() : all), cpuSeconds, systemSeconds, majorFaults });
    const collected = greatest(this.collected, {
      ...minus(all, own),
      cpuSeconds: this.stat.childrenCpuSeconds,
      systemSeconds: this.stat.childrenSystemSeconds,
      majorFaults: this.stat.childrenMajorFaults,
    });
    [this.ownGain, this.collectedGain] = [minus(own, this.own), minus(collected, this.collected)];
    [this.own, this.collected] = [own, collected];
  }
}

export interface Sweep {
  /** Parents come before their children. Those that have exited and wait to be collected are still here. */
  processes: WatchedProcess[];
  vanished: WatchedProcess[];
}

export class ProcessTree {
  #known = new Map<number, WatchedProcess>();
  readonly #isOutsider: (pid: number) => boolean;

  constructor(isOutsider: (pid: number) => boolean) {
    this.#isOutsider = isOutsider;
  }

  sweep(roots: number[], intervalSeconds: number): Sweep {
    const uptimeSeconds = readUptimeSeconds();
    const found = new Map<number, WatchedProcess>();
    const isRoot = new Set(roots);
    // A parent is read before its children, so a child that it collects meanwhile is never counted in both.
    const visit = (pids: number[], listed: boolean) => {
      const queue = pids.map((pid) => ({ pid, listed }));
      for (const { pid, listed } of queue) {
        const stat = found.has(pid) || this.#isOutsider(pid) ? undefined : readStat(pid);
        const known = this.#known.get(pid);
        const same = stat && known?.stat.startTicks === stat.startTicks;
        const ours = listed && stat && (isRoot.has(pid) || found.has(stat.parentPid));
        if (!stat || !(same || ours)) continue;
        const watched = same ? known : new WatchedProcess(stat);
        watched.parent = found.get(stat.parentPid);
        found.set(pid, watched);
        for (const child of watched.update(stat, uptimeSeconds, intervalSeconds))
          queue.push({ pid: child, listed: true });
      }
    };
    visit(roots, true);
    // Sleeping parents were not asked for their children, and the kernel's list skips some while others exit.
    for (const pid of this.#known.keys()) visit([pid], false);
    const vanished = [...this.#known].filter(([pid, known]) => found.get(pid) !== known).map(([, known]) => known);
    this.#known = found;
    return { processes: [...found.values()], vanished };
  }
}
