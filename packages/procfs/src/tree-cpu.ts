// The CPU time that whole trees of processes use, with children too brief to be seen.
import { readUptimeSeconds } from './host.ts';
import { identityKey, type ProcessIdentity } from './identity.ts';
import { canListChildren, readAllChildren } from './process.ts';
import { listNumbers } from './read.ts';
import { readStat, type Stat, TICKS_PER_SECOND } from './stat.ts';

function childFinder(): (pid: number) => Stat[] {
  const statsOf = (pids: number[]) => pids.flatMap((pid) => readStat(pid) ?? []);
  if (canListChildren()) return (pid) => statsOf(readAllChildren(pid));
  const everyone = statsOf(listNumbers('/proc').filter(Number.isInteger));
  return (pid) => everyone.filter(({ parentPid }) => parentPid === pid);
}

/** Parents come before their children. Zombies are included: their time is not yet their parent's. */
export function readTrees(roots: ProcessIdentity[]): Stat[] {
  const found = new Map<number, Stat>();
  for (const { pid, startTicks } of roots) {
    const stat = readStat(pid);
    if (stat?.startTicks === startTicks) found.set(pid, stat);
  }
  const childrenOf = childFinder();
  for (const pid of found.keys()) {
    for (const child of childrenOf(pid)) if (!found.has(child.pid)) found.set(child.pid, child);
  }
  return [...found.values()];
}

export class TreeCpuMeter {
  #before = new Map<string, Stat>();
  #beforeTicks = Infinity;

  /** The CPU seconds that these processes, and those that they collected, used since the last call. */
  measure(processes: Stat[], nowTicks = readUptimeSeconds() * TICKS_PER_SECOND): number {
    const gone = this.#before;
    let [ownSeconds, collectedSeconds] = [0, 0];
    for (const stat of processes) {
      // One that is older than the last call and new to us has a past that is not this span's.
      const isNewborn = stat.startTicks >= this.#beforeTicks - 1;
      const before = gone.get(identityKey(stat)) ?? (isNewborn ? { cpuSeconds: 0, childrenCpuSeconds: 0 } : stat);
      ownSeconds += stat.cpuSeconds - before.cpuSeconds;
      collectedSeconds += stat.childrenCpuSeconds - before.childrenCpuSeconds;
      gone.delete(identityKey(stat));
    }
    // A parent is given its child's whole time, of which a part has been counted. One that ignores SIGCHLD is given none.
    for (const stat of gone.values()) collectedSeconds -= stat.cpuSeconds + stat.childrenCpuSeconds;
    this.#before = new Map(processes.map((stat) => [identityKey(stat), stat]));
    this.#beforeTicks = nowTicks;
    return ownSeconds + Math.max(0, collectedSeconds);
  }
}
