// Follows the job's processes from one sweep to the next.
import { readLatestPid, readStat, readUptimeSeconds } from '@scansion/procfs';
import { readCpuClock } from '../process/libc.ts';
import { type Moment, WatchedProcess } from './watched-process.ts';

export interface Sweep {
  /** Parents come before their children. Those that have exited and wait to be collected are still here. */
  processes: WatchedProcess[];
  vanished: WatchedProcess[];
}

type Listing = 'root' | 'child' | 'known';

export class ProcessTree {
  readonly #byPid = new Map<number, WatchedProcess>();
  readonly #isOutsider: (pid: number) => boolean;
  #found: WatchedProcess[] = [];
  #latestPids: (string | undefined)[] = [];
  #moment: Moment = { sweep: 0, uptimeSeconds: 0, intervalSeconds: 0, mayHaveForked: true };

  constructor(isOutsider: (pid: number) => boolean) {
    this.#isOutsider = isOutsider;
  }

  sweep(roots: number[], intervalSeconds: number): Sweep {
    const [before, vanished] = [this.#found, [] as WatchedProcess[]];
    // A sweep may miss a child that is just being born, so the next one asks too. A kernel that does not tell gives 0.
    this.#latestPids = [readLatestPid(), ...this.#latestPids].slice(0, 3);
    const [latest, , earlier] = this.#latestPids;
    const mayHaveForked = !Number(latest) || latest !== earlier;
    this.#moment = {
      sweep: this.#moment.sweep + 1,
      uptimeSeconds: readUptimeSeconds(),
      intervalSeconds,
      mayHaveForked,
    };
    this.#found = [];
    this.#descend(roots.flatMap((pid) => this.#visit(pid, 'root')));
    // Sleeping parents were not asked for their children, and the kernel's list skips some while others exit.
    for (const known of before) {
      if (this.#rest(known)) continue;
      this.#descend(this.#read(known.stat.pid, known, 'known'));
      if (this.#isFound(known)) continue;
      vanished.push(known);
      known.release();
      if (this.#byPid.get(known.stat.pid) === known) this.#byPid.delete(known.stat.pid);
    }
    return { processes: this.#found, vanished };
  }

  /** A parent is read before its children, so a child that it collects meanwhile is never counted in both. */
  #descend(pids: number[]): void {
    for (const pid of pids) for (const child of this.#visit(pid, 'child')) pids.push(child);
  }

  /** Returns the children, unless it slept throughout and so can have no new ones. */
  #visit(pid: number, listing: Listing): number[] {
    const known = this.#byPid.get(pid);
    return known && this.#rest(known) ? [] : this.#read(pid, known, listing);
  }

  /** Says whether there is nothing to read. An orphan gets a new parent in its sleep. */
  #rest(known: WatchedProcess): boolean {
    const { parent, stat } = known;
    const { sweep } = this.#moment;
    if (known.sweptIn === sweep) return true;
    if (parent && (parent.sweptIn !== sweep || parent.hasExited)) return false;
    if (!known.hasSlept(readCpuClock(stat.pid))) return false;
    known.rest(this.#moment);
    this.#add(known);
    return true;
  }

  #read(pid: number, known: WatchedProcess | undefined, listing: Listing): number[] {
    if (this.#isOutsider(pid)) return [];
    const cpuClock = readCpuClock(pid);
    const same = known?.readStat();
    const stat = same ?? (listing === 'known' ? undefined : readStat(pid));
    if (!stat) return [];
    const parent = this.#byPid.get(stat.parentPid);
    if (!same && listing !== 'root' && !this.#isFound(parent)) return [];
    const watched = known && same ? known : new WatchedProcess(stat);
    watched.parent = this.#isFound(parent) ? parent : undefined;
    this.#byPid.set(pid, watched);
    const children = watched.update(cpuClock, stat, this.#moment);
    this.#add(watched);
    return children;
  }

  #isFound(watched: WatchedProcess | undefined): boolean {
    return watched?.sweptIn === this.#moment.sweep;
  }

  #add(watched: WatchedProcess): void {
    this.#found.push(watched);
    watched.isParent = false;
    if (watched.parent && !watched.hasExited) watched.parent.isParent = true;
  }
}
