// A farm's master is looked at many times a second, so a task is read again only if it has run since.
import { hasExited, readChildren, readStat, type Stat } from '@scansion/procfs';
import { readCpuClock } from '../../process/libc.ts';

type Seen = Map<number, { cpuClock: number | undefined; stat: Stat }>;

export class ChildWatch {
  #seen: Seen = new Map();

  /**
   * The children of these threads of a process, without those that have ended and wait, as zombies, for it to notice.
   * A child that `isManager` is replaced by its own children.
   */
  list(pid: number, threadIds = [pid], isManager = (_child: Stat) => false): number[] {
    const before = this.#seen;
    this.#seen = new Map();
    const under = (parent: number, threadId: number): number[] =>
      readChildren(parent, threadId).flatMap((child) => {
        const stat = this.#read(child, before);
        if (!stat || hasExited(stat)) return [];
        return isManager(stat) ? under(child, child) : child;
      });
    return threadIds.flatMap((threadId) => under(pid, threadId));
  }

  #read(pid: number, before: Seen): Stat | undefined {
    const [known, cpuClock] = [before.get(pid), readCpuClock(pid)];
    const stat = cpuClock && known?.cpuClock === cpuClock && known.stat.state !== 'R' ? known.stat : readStat(pid);
    if (stat) this.#seen.set(pid, { cpuClock, stat });
    return stat;
  }
}
