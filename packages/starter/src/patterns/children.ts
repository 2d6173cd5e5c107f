import { hasExited, readChildren, readStat } from '@scansion/procfs';

/** Without the tasks that have ended and wait, as zombies, for their master to notice. */
export function readLiveChildren(pid: number, threadId = pid): number[] {
  return readChildren(pid, threadId).filter((child) => {
    const stat = readStat(child);
    return stat !== undefined && !hasExited(stat);
  });
}
