// Tells a death for lack of memory from any other SIGKILL, by the kernel's own count.
import { constants } from 'node:os';
import { findCgroupsOutwards, type ProcessIdentity, readIfAlive, readOomKills } from '@scansion/procfs';

const KILLED = 128 + constants.signals.SIGKILL;
const LOOK_MS = 1000;
/** A wrapper may move the job to another cgroup as it starts. */
const EARLY_LOOKS_MS = [50, 250];
const LOOKS_PER_LOOKUP = 5;
/** A large process takes a while to die, and its shell or launcher a while to follow. */
const RECENT_MS = 3000;

export class OomWitness {
  /** The cgroups that hold this job alone. */
  readonly #own: string[];
  /** Those that may hold other programs too, each with its count at the last look. */
  readonly #shared = new Map<string, number>();
  #killedAtMs = -Infinity;
  #timers: NodeJS.Timeout[] = [];

  constructor(ownCgroups: string[]) {
    this.#own = ownCgroups;
  }

  follow(job: ProcessIdentity): void {
    let looks = 0;
    const look = () => {
      this.#count();
      if (looks++ % LOOKS_PER_LOOKUP === 0) this.#lookUp(job);
    };
    this.#lookUp(job);
    const early = EARLY_LOOKS_MS.map((ms) => setTimeout(() => this.#lookUp(job), ms));
    this.#timers = [...early, setInterval(look, LOOK_MS)];
  }

  /** Whether the job, which has just ended, failed for lack of memory. */
  conclude(exitCode: number): boolean {
    for (const timer of this.#timers) clearTimeout(timer);
    if (exitCode === 0) return false;
    if (this.#own.some((cgroup) => readOomKills(cgroup))) return true;
    this.#count();
    return exitCode === KILLED && performance.now() - this.#killedAtMs < RECENT_MS;
  }

  #lookUp(job: ProcessIdentity): void {
    for (const cgroup of readIfAlive(job) ? findCgroupsOutwards(job.pid, 'memory') : []) {
      const kills = readOomKills(cgroup);
      if (kills === undefined) continue;
      if (!this.#shared.has(cgroup)) this.#shared.set(cgroup, kills);
      return;
    }
  }

  #count(): void {
    for (const [cgroup, before] of this.#shared) {
      const kills = readOomKills(cgroup) ?? before;
      if (kills > before) this.#killedAtMs = performance.now();
      this.#shared.set(cgroup, kills);
    }
  }
}
