// The starter's children. It adopts every orphan of the job, so whatever descends from them is the job's,
// apart from the starter's own helpers.
import { hasExited, type Io, readAllChildren, readIo, readMemory, readStat, type Stat } from '@scansion/procfs';
import { findExecutable } from './command.ts';
import { type Launch, launchRunning } from './launch.ts';
import { adoptOrphans, type Exit, reapOne } from './libc.ts';

/** What the job's processes used, of those that the starter itself has collected. */
export interface Reaped extends Io {
  cpuSeconds: number;
  peakResidentBytes: number;
}

/** What the monitor and the knobs need of a job's processes, whether the starter began them or attached to them. */
export type Kin = Pick<Family, 'reaped' | 'roots' | 'members' | 'startHelper'>;

const IO_COUNTERS = ['readBytes', 'writeBytes', 'diskReadBytes', 'diskWriteBytes'] as const;

export class Family {
  readonly reaped: Reaped = {
    cpuSeconds: 0,
    peakResidentBytes: 0,
    readBytes: 0,
    writeBytes: 0,
    diskReadBytes: 0,
    diskWriteBytes: 0,
  };
  /** A process that is held before its program starts still has the starter's memory, and is not measured. */
  readonly held = new Set<number>();
  /** A shell that execs the starter leaves it its own children, such as the reader in `> >(tee log)`. */
  readonly #helpers = new Set(readAllChildren(process.pid));
  readonly #awaited = new Map<number, (exit: Exit) => void>();
  /** The kernel starts a child's peak at its parent's, so a peak up to the starter's own size says nothing. */
  #inheritedPeakBytes = 0;

  constructor() {
    adoptOrphans();
    process.on('SIGCHLD', () => this.#reap());
  }

  /** Runs `cat` between two descriptors, outside the job and deaf to signals. Undefined if there is no `cat`. */
  startCat(inputFd: number, outputFd: number): number | undefined {
    try {
      const descriptors = new Map([
        [0, inputFd],
        [1, outputFd],
        [2, outputFd],
      ]);
      const cat = findExecutable([Buffer.from('/bin/cat')]);
      return this.startHelper({ ...cat, environment: [], descriptors, blocksSignals: true }).pid;
    } catch {
      return undefined;
    }
  }

  /** Runs a program outside the job: it is not measured, and not ended with it. Throws CannotRun. */
  startHelper(launch: Launch): { pid: number; exit: Promise<Exit> } {
    const pid = launchRunning(launch);
    this.#helpers.add(pid);
    return { pid, exit: this.exitOf(pid) };
  }

  /** Call in the same turn of the event loop that learns the pid. */
  exitOf(pid: number): Promise<Exit> {
    return new Promise((resolve) => this.#awaited.set(pid, resolve));
  }

  noteLaunch(): void {
    this.#inheritedPeakBytes = readMemory(process.pid)?.peakResidentBytes ?? 0;
  }

  roots(): number[] {
    return readAllChildren(process.pid).filter((pid) => !this.#helpers.has(pid) && !this.held.has(pid));
  }

  /** The job's live processes, parents before their children. */
  members(): Stat[] {
    const found: Stat[] = [];
    const queue = this.roots().map((pid) => ({ pid, parentPid: process.pid }));
    for (const { pid, parentPid } of queue) {
      const stat = readStat(pid);
      // With any other parent, the pid has been reused since it was listed.
      if (!stat || hasExited(stat) || (stat.parentPid !== parentPid && stat.parentPid !== process.pid)) continue;
      found.push(stat);
      for (const child of readAllChildren(pid)) queue.push({ pid: child, parentPid: pid });
    }
    return found;
  }

  #reap(): void {
    for (;;) {
      // The kernel adds a collected child's I/O to its parent's, and tells it nowhere else.
      const before = readIo(process.pid);
      const exit = reapOne();
      if (!exit) return;
      this.#awaited.get(exit.pid)?.(exit);
      this.#awaited.delete(exit.pid);
      if (this.#helpers.delete(exit.pid)) continue;
      const after = readIo(process.pid);
      if (before && after) for (const key of IO_COUNTERS) this.reaped[key] += after[key] - before[key];
      this.reaped.cpuSeconds += exit.cpuSeconds;
      if (exit.peakResidentBytes > this.#inheritedPeakBytes * 1.1) {
        this.reaped.peakResidentBytes = Math.max(this.reaped.peakResidentBytes, exit.peakResidentBytes);
      }
    }
  }
}
