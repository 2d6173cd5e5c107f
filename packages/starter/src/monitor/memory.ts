// The memory that the job needs: shared pages count once, and file cache not at all.
import { type Memory, readProportionalBytes } from '@scansion/procfs';
import type { WatchedProcess } from './tree.ts';

/** Below this, counting a process's shared pages twice matters less than the cost of finding them. */
const WORTH_SPLITTING_BYTES = 2 * 1024 * 1024;
/** Finding shared pages stalls the process that has them, so it gets this share of the time at most. */
const SPLITTING_BUDGET = 0.005;
/** A child this young may still be in vfork, where its parent's memory is wholly its own too. */
const JUST_FORKED_SECONDS = 0.05;

const neededBytes = (memory: Memory | undefined) => (memory ? memory.privateBytes + memory.sharedBytes : 0);

export class MemoryMeter {
  #sampledPeakBytes: number | null = null;
  #mostFileBytes = 0;
  #nextSplitAt = 0;
  readonly #splits = new WeakMap<WatchedProcess, { bytes: number; of: number }>();
  readonly #highWater = new WeakMap<WatchedProcess, number>();

  measure(processes: WatchedProcess[]): Map<WatchedProcess, number> {
    const sharers = this.#findSharers(processes);
    if (performance.now() >= this.#nextSplitAt) this.#split(sharers);
    const bytes = new Map<WatchedProcess, number>();
    let [totalBytes, spikeBytes] = [0, 0];
    for (const watched of processes) {
      if (!watched.memory) continue;
      const own = sharers.has(watched) ? this.#shareOf(watched) : neededBytes(watched.memory);
      bytes.set(watched, own);
      totalBytes += own;
      spikeBytes = Math.max(spikeBytes, this.#spikeOf(watched, watched.memory));
    }
    if (bytes.size > 0) this.#sampledPeakBytes = Math.max(this.#sampledPeakBytes ?? 0, totalBytes + spikeBytes);
    return bytes;
  }

  /** `reapedPeakBytes` is the kernel's own record of ended processes. It holds file pages too. */
  peakBytes(reapedPeakBytes: number): number | null {
    if (reapedPeakBytes === 0) return this.#sampledPeakBytes;
    return Math.max(this.#sampledPeakBytes ?? 0, reapedPeakBytes - this.#mostFileBytes);
  }

  #findSharers(processes: WatchedProcess[]): Set<WatchedProcess> {
    const sharers = new Set<WatchedProcess>();
    for (const watched of processes) {
      if (neededBytes(watched.memory) < WORTH_SPLITTING_BYTES) continue;
      if (watched.stat.forkedOnly) sharers.add(watched).add(watched.parent ?? watched);
      else if ((watched.memory?.sharedBytes ?? 0) >= WORTH_SPLITTING_BYTES) sharers.add(watched);
    }
    return sharers;
  }

  #split(sharers: Set<WatchedProcess>): void {
    const startedAt = performance.now();
    for (const watched of sharers) {
      const bytes = watched.ageSeconds < JUST_FORKED_SECONDS ? undefined : readProportionalBytes(watched.stat.pid);
      if (bytes !== undefined) this.#splits.set(watched, { bytes, of: neededBytes(watched.memory) });
    }
    this.#nextSplitAt = startedAt + (performance.now() - startedAt) / SPLITTING_BUDGET;
  }

  /** Between splits, what a process gains is taken to be its own, and a new fork to share all its parent has. */
  #shareOf(watched: WatchedProcess): number {
    const now = neededBytes(watched.memory);
    const split = this.#splits.get(watched);
    if (split) return now >= split.of ? split.bytes + now - split.of : (split.bytes * now) / split.of;
    return watched.stat.forkedOnly ? Math.max(0, now - neededBytes(watched.parent?.memory)) : now;
  }

  /** How far the process rose above its present size since the last sweep. */
  #spikeOf(watched: WatchedProcess, memory: Memory): number {
    this.#mostFileBytes = Math.max(this.#mostFileBytes, memory.fileBytes);
    const rose = memory.peakResidentBytes > (this.#highWater.get(watched) ?? 0);
    this.#highWater.set(watched, memory.peakResidentBytes);
    return rose ? Math.max(0, memory.peakResidentBytes - neededBytes(memory) - this.#mostFileBytes) : 0;
  }
}
