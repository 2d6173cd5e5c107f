// GNU make as a farm: its recipes, and those of its sub-makes, are the tasks.
import { readArguments, readIfAlive, type Stat } from '@scansion/procfs';
import type { WatchedProcess } from '../../monitor/watched-process.ts';
import { flagsOf, jobserverOf, readJobsOption } from './makeflags.ts';
import { SlotMaster } from './slot-master.ts';

export const isMake = ({ name, forkedOnly }: Stat) => /^g?make$/.test(name) && !forkedOnly;

/** A sub-make with a -j of its own holds one slot, as any task does. */
const sharesSlots = (make: Stat) => isMake(make) && readJobsOption(readArguments(make.pid) ?? []) === undefined;

export class Make extends SlotMaster {
  readonly program = 'make';
  #tasksSeen = 0;
  /** Sub-makes, and the shells between them and the master, hand out work and are not tasks. */
  #managers = new Set<number>();

  /** A make with one long recipe would gain nothing from more workers, so no limit is claimed until a second. */
  protected override get ownWorkers(): number {
    return this.#tasksSeen > 1 ? super.ownWorkers : 0;
  }

  protected get usualWorkers(): number {
    // A make that is told of a jobserver, and cannot reach it, runs one task at a time.
    return jobserverOf(this.makeflags) ? 1 : (readJobsOption(flagsOf(this.makeflags)) ?? 1);
  }

  override inspect(members: Set<WatchedProcess>): boolean {
    this.#managers = new Set();
    for (const member of members) {
      if (member === this.process || !sharesSlots(member.stat)) continue;
      const line: WatchedProcess[] = [];
      for (let each: WatchedProcess | undefined = member; each && each !== this.process; each = each.parent)
        line.push(each);
      if (line.every(({ stat }) => !isMake(stat) || sharesSlots(stat))) {
        for (const { stat } of line) this.#managers.add(stat.pid);
      }
    }
    // make opens a fifo a moment after its start, and lets go of the pipe if its Makefile sets -j.
    const isOffered = !this.hasOwnLimit && this.offered?.isNamedIn(this.makeflags) === true;
    this.obeys = isOffered && (this.offered?.isHeldBy(this.process.stat.pid) ?? this.obeys);
    return this.obeys;
  }

  listTasks(): { tasks: number[] } {
    const { pid } = this.process.stat;
    const isManager = (child: Stat) => this.#managers.has(child.pid) || sharesSlots(child);
    return { tasks: readIfAlive(this.process.stat) ? this.children.list(pid, [pid], isManager) : [] };
  }

  override noteStarts(started: number, running: number): void {
    this.#tasksSeen += started;
    super.noteStarts(started, running);
  }
}
