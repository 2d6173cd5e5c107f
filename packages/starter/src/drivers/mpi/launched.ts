// The ranks that a launcher started, known by their environment. This needs no probe.
import { readFileSync } from 'node:fs';
import type { WatchedProcess } from '../../monitor/watched-process.ts';
import { monotonicSeconds } from './counters.ts';
import { RANK_VARIABLES, startsRanks } from './launchers.ts';
import { type Rank, Roster } from './roster.ts';

const FROM_MPIRUN = /\0(OMPI_COMM_WORLD_RANK|MPI_LOCALRANKID)=/;
/** Whatever started it, a process that has worked this long is worth one more read. */
const BUSY_CPU_SECONDS = 0.5;

function readRank(pid: number): number | undefined {
  try {
    const environment = `\0${readFileSync(`/proc/${pid}/environ`, 'latin1')}`;
    const found = RANK_VARIABLES.map((name) => environment.match(`\0${name}=(\\d{1,9})\0`)?.[1]).find(Boolean);
    if (found === undefined) return undefined;
    // Where `--mpi` has a default, Slurm gives a rank to every task, whatever it runs.
    const isSlurms = environment.includes('\0SLURM_STEP_ID=') && !FROM_MPIRUN.test(environment);
    return isSlurms && !readFileSync(`/proc/${pid}/maps`, 'latin1').includes('/libmpi') ? undefined : Number(found);
  } catch {
    return undefined;
  }
}

function isPlausible({ parent, stat }: WatchedProcess): boolean {
  // Until it execs, a launcher's child still shows the launcher's environment.
  if (stat.forkedOnly) return false;
  return !parent || startsRanks(parent.stat.name) || stat.cpuSeconds > BUSY_CPU_SECONDS;
}

/** A process that was given a rank, with all that it starts: a wrapper script, the program, and its helpers. */
class LaunchedRank implements Rank {
  readonly rank: number;
  readonly startedSeconds: number;
  elapsedSeconds = 0;
  watched: WatchedProcess | undefined;
  #chosen: WatchedProcess;
  /** On the monotonic clock. One that is not over has no end. */
  readonly #pauses: { from: number; to?: number }[] = [];

  constructor(rank: number, first: WatchedProcess) {
    this.rank = rank;
    this.startedSeconds = monotonicSeconds() - first.ageSeconds;
    this.#chosen = first;
  }

  get pid(): number {
    return this.#chosen.stat.pid;
  }

  get program(): string {
    return this.#chosen.stat.name;
  }

  get isRunning(): boolean {
    return this.watched !== undefined;
  }

  /** The program is the one that has worked most. Parents come first, so the innermost wins a tie. */
  consider(member: WatchedProcess): void {
    const isProgram = !member.stat.forkedOnly && member.stat.cpuSeconds >= this.#chosen.stat.cpuSeconds;
    if (!isProgram && member !== this.#chosen) return;
    this.#chosen = this.watched = member;
    const now = monotonicSeconds();
    const paused = this.#pauses.map(({ from, to = now }) => Math.max(0, to - Math.max(from, now - member.ageSeconds)));
    this.elapsedSeconds = Math.max(
      0,
      paused.reduce((left, seconds) => left - seconds, member.ageSeconds),
    );
  }

  setPaused(isPaused: boolean): void {
    const open = this.#pauses.find(({ to }) => to === undefined);
    if (isPaused && !open) this.#pauses.push({ from: monotonicSeconds() });
    else if (!isPaused && open) open.to = monotonicSeconds();
  }
}

export class LaunchedRanks {
  readonly roster = new Roster<LaunchedRank>();
  /** Null for a process that was read and has no rank. */
  readonly #rankOf = new WeakMap<WatchedProcess, LaunchedRank | null>();
  readonly #admitted = new WeakSet<LaunchedRank>();

  /** `processes` has parents before their children. */
  look(processes: WatchedProcess[]): void {
    for (const rank of this.roster.members) rank.watched = undefined;
    const present = new Set<LaunchedRank>();
    for (const watched of processes) {
      const rank = watched.restedSweeps > 0 ? this.#rankOf.get(watched) : this.#find(watched);
      rank?.consider(watched);
      if (rank) present.add(rank);
    }
    for (const rank of present) if (!this.#admitted.has(rank) && this.roster.admit(rank)) this.#admitted.add(rank);
  }

  #find(watched: WatchedProcess): LaunchedRank | undefined {
    // A launcher may itself run with a rank, as under `srun`. Its children's ranks are their own.
    if (startsRanks(watched.stat.name)) {
      this.#rankOf.delete(watched);
      return undefined;
    }
    if (!this.#rankOf.has(watched)) {
      const inherited = watched.parent && this.#rankOf.get(watched.parent);
      if (!inherited && !isPlausible(watched)) return undefined;
      const rank = inherited ? undefined : readRank(watched.stat.pid);
      this.#rankOf.set(watched, inherited ?? (rank === undefined ? null : new LaunchedRank(rank, watched)));
    }
    return this.#rankOf.get(watched) ?? undefined;
  }
}
