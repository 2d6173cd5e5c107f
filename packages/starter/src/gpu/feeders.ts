// What the processes that give a card its work are doing.
import type { WatchedProcess } from '../monitor/watched-process.ts';

/** A loader that has a batch to make wakes or runs, where a helper such as a resource tracker only sleeps. */
const isAwake = ({ restedSweeps }: WatchedProcess) => restedSweeps === 0;

/** Marks those with a context, and their loaders: their children that are forks, or run the same program. */
export function markFeeders(alive: WatchedProcess[], pids: ReadonlySet<number>): void {
  const holders = new Set(alive.filter(({ stat }) => pids.has(stat.pid)));
  for (const holder of holders) {
    const cores = Math.max(0, ...holder.threads.all.map(({ running }) => running));
    holder.meter({ 'gpu.processes': 1, 'gpu.feederCores': cores });
  }
  for (const watched of alive.filter((each) => isAwake(each) && !holders.has(each))) {
    // The workers of a fork server are its children.
    const holder = [watched.parent, watched.parent?.parent].find((each) => each && holders.has(each));
    const programOf = ({ argv }: WatchedProcess) =>
      argv[0]
        ?.split('/')
        .at(-1)
        ?.replace(/[\d.]+$/, '');
    if (!holder || programOf(watched) !== programOf(holder)) continue;
    watched.meter({ 'gpu.loaders': 1, 'gpu.loaderCores': watched.shares.running ?? 0 });
  }
}
