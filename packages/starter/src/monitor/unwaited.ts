// The CPU time of children that nobody waits for. Where a parent ignores SIGCHLD, the kernel discards each child's
// counters as it ends. So such children are read often, and the last reading stands for what the parent would have got.
import { readAllChildren, readChildren, readIfAlive, readStat, type Stat } from '@scansion/procfs';
import { readCpuClock } from '../process/libc.ts';
import { Poller } from './poller.ts';
import { NO_USAGE, plus, type Usage, usageOf } from './usage.ts';
import type { WatchedProcess } from './watched-process.ts';

const BUDGET = 0.015;
/** Readings are this share of the time since a child last came or went apart, within these bounds. */
const INTERVAL = { share: 0.01, leastMs: 5, mostMs: 500 };
const MOST_PROCESSES = 200;

interface Reading {
  stat: Stat;
  usage: Usage;
}

function readingOf(stat: Stat): Reading {
  const ownSeconds = Math.max(stat.cpuSeconds, (readCpuClock(stat.pid) ?? 0) / 1e9);
  const systemSeconds = stat.systemSeconds + stat.childrenSystemSeconds;
  const majorFaults = stat.majorFaults + stat.childrenMajorFaults;
  return { stat, usage: usageOf(undefined, ownSeconds + stat.childrenCpuSeconds, systemSeconds, majorFaults) };
}

const childrenOf = ({ pid, threads, liveThreadId }: Stat) =>
  threads === 1 ? readChildren(pid, liveThreadId) : readAllChildren(pid);

/** A zombie's counters are still there. */
function readAgain({ pid, startTicks }: Stat): Stat | undefined {
  const stat = readStat(pid);
  return stat?.startTicks === startTicks ? stat : undefined;
}

export class UnwaitedChildren {
  /** Whether any child's counters have been discarded. Its last moments are then missing from the totals. */
  hasLost = false;
  readonly #reapedSeconds: () => number;
  readonly #isOutsider: (pid: number) => boolean;
  readonly #poller = new Poller(BUDGET, () => this.#poll());
  /** `SA_NOCLDWAIT` shows nowhere in /proc, so a parent that has set it is known by a child that left it nothing. */
  readonly #caught = new WeakSet<WatchedProcess>();
  #parents: Stat[] = [];
  #readings = new Map<number, Reading>();
  #discarded = NO_USAGE;
  #reapedAtPoll = 0;
  #changedAtMs = 0;

  /** `reapedSeconds` gives the CPU time of all that the starter itself has collected. */
  constructor(reapedSeconds: () => number, isOutsider: (pid: number) => boolean) {
    this.#reapedSeconds = reapedSeconds;
    this.#isOutsider = isOutsider;
  }

  /** What was last read of the children that have ended since the last call. Call it just before a sweep. */
  take(): Usage {
    if (this.#parents.length > 0) this.#poll();
    const discarded = this.#discarded;
    this.#discarded = NO_USAGE;
    return discarded;
  }

  /** Call it after each sweep. */
  follow(alive: WatchedProcess[], vanished: WatchedProcess[]): void {
    for (const { parent, stat } of vanished) {
      if (!parent || stat.faults === 0 || parent.stat.childrenFaults > 0) continue;
      if (readIfAlive(parent.stat)?.childrenFaults !== 0) continue;
      this.#caught.add(parent);
      this.hasLost = true;
    }
    const parents = alive.filter((each) => each.stat.ignoresChildren || this.#caught.has(each));
    this.#parents = parents.slice(0, MOST_PROCESSES).map(({ stat }) => stat);
    if (parents.length > 0) this.#poller.start(INTERVAL.leastMs);
    else this.close();
  }

  close(): void {
    this.#poller.stop();
    this.#readings.clear();
  }

  #poll(): number {
    const [before, now] = [this.#readings, this.#readTrees()];
    const ended = new Set([...before.values()].filter(({ stat }) => !now.has(stat.pid) && !readAgain(stat)));
    const mayBeOrphan = this.#reapedSeconds() !== this.#reapedAtPoll;
    const isDiscarded = ({ stat }: Reading): boolean => {
      const parent = before.get(stat.parentPid);
      if (!parent) return false;
      if (ended.has(parent)) return !mayBeOrphan && (parent.stat.ignoresChildren || isDiscarded(parent));
      return readIfAlive(parent.stat)?.childrenFaults === parent.stat.childrenFaults && stat.faults > 0;
    };
    for (const { usage } of [...ended].filter(isDiscarded)) {
      this.#discarded = plus(this.#discarded, usage);
      this.hasLost = true;
    }
    this.#readings = now;
    this.#reapedAtPoll = this.#reapedSeconds();
    if (ended.size > 0 || now.size !== before.size) this.#changedAtMs = performance.now();
    const wantedMs = (performance.now() - this.#changedAtMs) * INTERVAL.share;
    return Math.min(INTERVAL.mostMs, Math.max(INTERVAL.leastMs, wantedMs));
  }

  /** A parent is read before its children, so a child that it collects meanwhile is never counted in both. */
  #readTrees(): Map<number, Reading> {
    const readings = new Map<number, Reading>();
    const descend = (stat: Stat | undefined) => {
      if (!stat || readings.size >= MOST_PROCESSES) return;
      readings.set(stat.pid, readingOf(stat));
      for (const pid of childrenOf(stat)) {
        if (readings.has(pid) || this.#isOutsider(pid) || readings.size >= MOST_PROCESSES) continue;
        const child = readStat(pid);
        if (child?.parentPid === stat.pid) descend(child);
      }
    };
    for (const parent of this.#parents) if (!readings.has(parent.pid)) descend(readAgain(parent));
    return readings;
  }
}
