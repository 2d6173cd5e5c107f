// The starter's children. It adopts every orphan of the job, so whatever descends from them is the job's,
// apart from the starter's own helpers.
import {
  hasExited,
  hasVariable,
  type Io,
  readAllChildren,
  readIo,
  readMemory,
  readSessionId,
  readStat,
  type Stat,
} from '@scansion/procfs';
import { findExecutable } from './command.ts';
import { type Launch, launchRunning } from './launch.ts';
import { adoptOrphans, type Exit, reapOne } from './libc.ts';

/** What the job's processes used, of those that the starter itself has collected. */
export interface Reaped extends Io {
  cpuSeconds: number;
  systemSeconds: number;
  peakResidentBytes: number;
}

/** What the monitor and the knobs need of a job's processes, whether the starter began them or attached to them. */
export type JobProcesses = Pick<Family, 'reaped' | 'roots' | 'members' | 'follow' | 'isOutsider' | 'startHelper'>;

const IO_COUNTERS = ['readBytes', 'writeBytes', 'diskReadBytes', 'diskWriteBytes'] as const;

/** These live processes and all that descend from them, parents before their children. */
export function withDescendants(tops: Stat[], skips = (_pid: number) => false): Stat[] {
  const found = new Map(tops.filter(({ pid }) => !skips(pid)).map((stat) => [stat.pid, stat]));
  for (const parentPid of found.keys()) {
    for (const pid of readAllChildren(parentPid)) {
      const stat = found.has(pid) || skips(pid) ? undefined : readStat(pid);
      // With any other parent, the pid has been reused since it was listed.
      if (stat && !hasExited(stat) && [parentPid, process.pid].includes(stat.parentPid)) found.set(pid, stat);
    }
  }
  return [...found.values()];
}

/** Those of these pids that are the starter's own children, and alive. */
export function readLiveChildren(pids: number[]): Stat[] {
  return pids
    .flatMap((pid) => readStat(pid) ?? [])
    .filter((stat) => !hasExited(stat) && stat.parentPid === process.pid);
}

export class Family {
  readonly reaped: Reaped = {
    cpuSeconds: 0,
    systemSeconds: 0,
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
  /** By each tool's pid, a variable that only its descendants have. */
  readonly #toolMarks = new Map<number, string | undefined>();
  /** For each child that has been looked at, the tool that it came from, or null. */
  readonly #toolOf = new Map<number, number | null>();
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

  /** A helper in a session of its own, whose orphans stay outside the job too. `mark` is a `NAME=value` that it has. */
  startTool(launch: Launch, mark: string | undefined): { pid: number; exit: Promise<Exit> } {
    const started = this.startHelper({ ...launch, ownSession: true });
    this.#toolMarks.set(started.pid, mark);
    this.#toolOf.set(started.pid, started.pid);
    return started;
  }

  membersOfTool(toolPid: number): Stat[] {
    return withDescendants(readLiveChildren(this.#sortChildren().filter((pid) => this.#toolOf.get(pid) === toolPid)));
  }

  /** Whether a descendant of the roots is, with all below it, no part of the job. */
  isOutsider(_pid: number): boolean {
    return false;
  }

  /** Takes the live members that a sweep has found. A starter that adopts the orphans need not remember them. */
  follow(_members: readonly { stat: Stat }[]): void {}

  /** Call in the same turn of the event loop that learns the pid. */
  exitOf(pid: number): Promise<Exit> {
    return new Promise((resolve) => this.#awaited.set(pid, resolve));
  }

  noteLaunch(): void {
    this.#inheritedPeakBytes = readMemory(process.pid)?.peakResidentBytes ?? 0;
  }

  roots(): number[] {
    return this.#sortChildren().filter((pid) => !this.#helpers.has(pid) && !this.held.has(pid));
  }

  /** The job's live processes, parents before their children. */
  members(): Stat[] {
    return withDescendants(readLiveChildren(this.roots()));
  }

  /** Lists the starter's children, and counts the tools' orphans among the helpers. */
  #sortChildren(): number[] {
    const children = readAllChildren(process.pid);
    for (const pid of this.#toolMarks.size > 0 ? children : []) {
      if (this.#toolOf.has(pid)) continue;
      const sessionId = readSessionId(pid);
      const [tool] =
        [...this.#toolMarks].find(([id, mark]) => id === sessionId || (mark && hasVariable(pid, mark))) ?? [];
      this.#toolOf.set(pid, tool ?? null);
      if (tool !== undefined) this.#helpers.add(pid);
    }
    return children;
  }

  #reap(): void {
    if (this.#toolMarks.size > 0) this.#sortChildren();
    for (;;) {
      // The kernel adds a collected child's I/O to its parent's, and tells it nowhere else.
      const before = readIo(process.pid);
      const exit = reapOne();
      if (!exit) return;
      this.#awaited.get(exit.pid)?.(exit);
      this.#awaited.delete(exit.pid);
      this.#toolOf.delete(exit.pid);
      if (this.#helpers.delete(exit.pid)) continue;
      const after = readIo(process.pid);
      if (before && after) for (const key of IO_COUNTERS) this.reaped[key] += after[key] - before[key];
      this.reaped.cpuSeconds += exit.cpuSeconds;
      this.reaped.systemSeconds += exit.systemSeconds;
      if (exit.peakResidentBytes > this.#inheritedPeakBytes * 1.1) {
        this.reaped.peakResidentBytes = Math.max(this.reaped.peakResidentBytes, exit.peakResidentBytes);
      }
    }
  }
}
