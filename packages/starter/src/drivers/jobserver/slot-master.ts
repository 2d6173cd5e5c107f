import { readVariable } from '@scansion/procfs';
import type { WatchedProcess } from '../../monitor/watched-process.ts';
import { ChildWatch } from '../farms/children.ts';
import type { Master, Obstacle } from '../farms/master.ts';
import type { Jobserver } from './jobserver.ts';
import { jobserverOf, readJobsOption } from './makeflags.ts';

/** A look that falls between one task's end and the next one's start may see both. */
const CROWDED_LOOKS = 3;

export abstract class SlotMaster implements Master {
  abstract readonly program: string;
  protected readonly process: WatchedProcess;
  protected readonly children = new ChildWatch();
  /** Its own -j, which outranks any jobserver. */
  protected givenWorkers: number | undefined;
  protected readonly makeflags: string;
  /** The job's, whether or not the master obeys it. */
  protected readonly offered: Jobserver | undefined;
  protected obeys = false;
  #crowdedLooks = 0;

  constructor(process: WatchedProcess, offered: Jobserver | undefined) {
    this.process = process;
    this.givenWorkers = readJobsOption(process.argv.slice(1));
    this.makeflags = readVariable(process.stat.pid, 'MAKEFLAGS');
    this.offered = offered;
  }

  abstract listTasks(): { tasks: number[] };
  /** Its limit when no -j and no jobserver gives it one. */
  protected abstract get usualWorkers(): number;

  get workers(): number {
    return this.jobserver?.slots ?? this.ownWorkers;
  }

  /** Zero for slots that it shares with others, and for a limit that its tasks have shown to be wrong. */
  protected get ownWorkers(): number {
    if (this.#crowdedLooks >= CROWDED_LOOKS) return 0;
    return this.givenWorkers ?? (this.hasOtherJobserver ? 0 : this.usualWorkers);
  }

  protected get jobserver(): Jobserver | undefined {
    return this.obeys ? this.offered : undefined;
  }

  protected get hasOtherJobserver(): boolean {
    return jobserverOf(this.makeflags) !== undefined && !this.offered?.isNamedIn(this.makeflags);
  }

  get requested(): number {
    return this.jobserver?.requested ?? this.workers;
  }

  set requested(workers: number) {
    if (this.jobserver) this.jobserver.requested = workers;
  }

  protected get hasOwnLimit(): boolean {
    return this.givenWorkers !== undefined;
  }

  get obstacle(): Obstacle {
    const { program, hasOwnLimit } = this;
    const nextTime = `Next time, let it be tuned while it runs${hasOwnLimit ? ', without its own -j' : ''}: scansion run --jobserver {value} -- ${program} …`;
    if (!hasOwnLimit && this.hasOtherJobserver) {
      const advice = `This ${program} shares the slots of another jobserver, such as that of the make that called it. To tune those, run the outermost make with scansion run --jobserver {value}.`;
      return { reason: 'other-jobserver', advice };
    }
    if (!this.offered) {
      return { reason: 'no-jobserver', advice: `This ${program} was started without --jobserver. ${nextTime}` };
    }
    if (hasOwnLimit) {
      const advice = `This ${program} has a -j of its own, which outranks --jobserver. ${nextTime}`;
      return { reason: 'own-limit', advice };
    }
    const advice = `The slots of --jobserver did not reach this ${program}, or its own files set -j. ${nextTime}`;
    return { reason: 'slots-not-passed', advice };
  }

  inspect(_members: Set<WatchedProcess>): boolean {
    return this.obeys;
  }

  /** A limit may come from a Makefile or a profile, which only the count of its tasks shows. */
  noteStarts(_started: number, running: number): void {
    if (this.obeys || this.ownWorkers === 0) return;
    this.#crowdedLooks = running > this.ownWorkers ? this.#crowdedLooks + 1 : 0;
  }

  step(): void {
    this.jobserver?.step();
  }

  setFallback(workers: number | undefined): void {
    this.jobserver?.setFallback(workers);
  }
}
