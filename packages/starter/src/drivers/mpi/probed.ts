// The ranks that the probe counts, known by their files.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, readIfAlive, readStat, type Stat } from '@scansion/procfs';
import type { WatchedProcess } from '../../monitor/watched-process.ts';
import { type Counters, monotonicSeconds, readCounters } from './counters.ts';
import { PausedTime } from './paused-time.ts';
import { type Rank, Roster } from './roster.ts';

export class ProbedRank implements Rank {
  readonly rank: number;
  readonly pid: number;
  readonly program: string;
  readonly startedSeconds: number;
  counters: Counters;
  isRunning = true;
  watched: WatchedProcess | undefined;
  readonly #path: string;
  readonly #identity: Stat | undefined;
  readonly #paused = new PausedTime();

  constructor(path: string, counters: Counters) {
    ({ rank: this.rank, pid: this.pid, program: this.program, startedSeconds: this.startedSeconds } = counters);
    this.counters = counters;
    this.#path = path;
    this.#identity = readStat(counters.pid);
  }

  get elapsedSeconds(): number {
    return this.counters.elapsedSeconds;
  }

  look(byPid: Map<number, WatchedProcess>): void {
    const inTree = byPid.get(this.pid);
    this.watched = inTree?.stat.startTicks === this.#identity?.startTicks ? inTree : undefined;
    if (!this.isRunning) return;
    // Slurm's ranks are on this host at times, but never in the tree.
    const isAlive = Boolean(this.watched ?? (this.#identity && readIfAlive(this.#identity)));
    const counters = readCounters(this.#path);
    // A rank that was killed has no end time and stays inside its last call, so the reading before stands.
    if (counters && (isAlive || counters.isFinalised)) this.counters = this.#paused.leaveOutOf(counters);
    this.isRunning = isAlive && !this.counters.isFinalised;
    if (!this.isRunning) rmSync(this.#path, { force: true });
  }

  /** A pause stops only the job's own tree. */
  setPaused(isPaused: boolean): void {
    const reading = isPaused && this.isRunning && this.watched && readCounters(this.#path);
    if (reading) this.#paused.begin(reading, monotonicSeconds());
    else if (!isPaused) this.#paused.end(monotonicSeconds());
  }
}

export class ProbedRanks {
  readonly roster = new Roster<ProbedRank>();
  /** The latest process that the probe did not fit. */
  misfit: Counters | undefined;
  readonly #directory: string;
  readonly #admitted = new Map<string, ProbedRank>();

  constructor(directory: string) {
    this.#directory = directory;
  }

  look(processes: WatchedProcess[]): void {
    const byPid = new Map(processes.map((watched) => [watched.stat.pid, watched]));
    for (const rank of this.roster.members) rank.look(byPid);
    for (const [name, rank] of this.#admitted) if (!rank.isRunning) this.#admitted.delete(name);
    for (const name of this.#list()) {
      const path = join(this.#directory, name);
      const counters = this.#admitted.has(name) ? undefined : readCounters(path);
      if (counters?.misfit) {
        this.misfit = counters;
        rmSync(path, { force: true });
      } else if (counters) {
        const rank = new ProbedRank(path, counters);
        rank.look(byPid);
        if (this.roster.admit(rank)) this.#admitted.set(name, rank);
      }
    }
  }

  /** The oldest first, since a name starts with its time. A job may well clear out its temporary folder. */
  #list(): string[] {
    return attempt(() => readdirSync(this.#directory).sort()) ?? [];
  }
}
