// What the processes that give a card its work are doing.
import type { WatchedProcess } from '../monitor/watched-process.ts';

const programOf = ({ argv }: WatchedProcess) =>
  argv[0]
    ?.split('/')
    .at(-1)
    ?.replace(/[\d.]+$/, '');
/** PyTorch compiles its kernels in a pool of such processes. */
const isCompiler = ({ argv }: WatchedProcess) => argv.some((word) => word.includes('compile_worker'));

export class Feeders {
  #awake = new Set<WatchedProcess>();

  /** Marks those with a context, and their loaders: their descendants that run the same program, and are at work. */
  mark(alive: WatchedProcess[], pids: ReadonlySet<number>): void {
    const holders = new Set(alive.filter(({ stat }) => pids.has(stat.pid)));
    // Threads take turns at feeding a card, as those of the forward and the backward pass do.
    for (const holder of holders)
      holder.meter({ 'gpu.processes': 1, 'gpu.feederCores': Math.min(1, holder.shares.running ?? 0) });
    const before = this.#awake;
    this.#awake = new Set(alive.filter(({ restedSweeps }) => restedSweeps === 0));
    for (const watched of alive) {
      // One with nothing to load still wakes now and then, to see that its parent lives.
      const isAtWork = (this.#awake.has(watched) && before.has(watched)) || watched.shares.disk;
      // The workers of a fork server are its children.
      const holder = isAtWork && [watched.parent, watched.parent?.parent].find((each) => each && holders.has(each));
      if (!holder || holders.has(watched) || programOf(watched) !== programOf(holder) || isCompiler(watched)) continue;
      watched.meter({ 'gpu.loaders': 1, 'gpu.loaderCores': watched.shares.running ?? 0 });
    }
  }
}
