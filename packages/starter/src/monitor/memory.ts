// The memory that the job needs: shared pages count once, and file cache not at all.
import { type Memory, readProportionalBytes } from '@scansion/procfs';
import { ownCpuSeconds } from '../process/own-cpu.ts';
import { UnmappedMemory } from './unmapped.ts';
import type { WatchedProcess } from './watched-process.ts';

/** Below this, counting a process's shared pages twice matters less than the cost of finding them. */
const WORTH_SPLITTING_BYTES = 2 * 1024 * 1024;
/** Finding shared pages stalls the process that has them, so it gets this share of the time at most. */
const SPLITTING_BUDGET = 0.005;
/** A child this young may still be in vfork, where its parent's memory is wholly its own too. */
const JUST_FORKED_SECONDS = 0.05;
/** A split holds until this share of the memory may have changed hands. One fault can move a huge page, so not for ever. */
const SPLIT_HOLDS = { share: 0.01, ms: 60_000 };
const PAGE_BYTES = 4096;

const neededBytes = (memory: Memory | undefined) => (memory ? memory.privateBytes + memory.sharedBytes : 0);

export class MemoryMeter {
  #sampledPeakBytes: number | null = null;
  #mostFileBytes = 0;
  #nextSplitAt = 0;
  #splitAt = 0;
  #wasSplitEarly = false;
  #splitCount = 0;
  #sharerCount = 0;
  readonly #splits = new WeakMap<WatchedProcess, { bytes: number; of: Memory; faults: number }>();
  readonly #highWater = new WeakMap<WatchedProcess, { peakBytes: number; fileBytes: number }>();
  readonly #unmapped: UnmappedMemory;

  constructor(isAttached: boolean) {
    this.#unmapped = new UnmappedMemory(isAttached);
  }

  /** Sets each process's `memoryBytes`. */
  measure(processes: WatchedProcess[]): void {
    const sharers = this.#findSharers(processes);
    const isSteady = sharers.size <= this.#sharerCount;
    this.#sharerCount = sharers.size;
    // A split taken amid a burst of forks misses their shares, so after the burst it may be taken once more ahead of its time.
    const isDue = performance.now() >= this.#nextSplitAt && !this.#splitHolds(sharers);
    if (isDue || (!this.#wasSplitEarly && isSteady && sharers.size > this.#splitCount)) {
      this.#wasSplitEarly = !isDue;
      this.#split(sharers);
    }
    const mappers = [...sharers].filter(({ memory }) => (memory?.sharedBytes ?? 0) >= WORTH_SPLITTING_BYTES).length;
    let totalBytes: number | undefined;
    let spikeBytes = 0;
    let unmappedBytes = 0;
    const unmapped = this.#unmapped.measure(processes);
    for (const watched of processes) {
      const { memory } = watched;
      watched.memoryBytes = undefined;
      if (!memory) continue;
      watched.memoryBytes = sharers.has(watched) ? this.#shareOf(watched, memory, mappers) : neededBytes(memory);
      totalBytes = (totalBytes ?? 0) + watched.memoryBytes;
      watched.memoryBytes += unmapped.get(watched) ?? 0;
      unmappedBytes += unmapped.get(watched) ?? 0;
      if (watched.restedSweeps === 0) spikeBytes = Math.max(spikeBytes, this.#spikeOf(watched, memory));
    }
    if (totalBytes === undefined) return;
    // A spike may have been a memory file's pages, mapped for a moment.
    const peakBytes = Math.round(totalBytes + Math.max(spikeBytes, unmappedBytes));
    this.#sampledPeakBytes = Math.max(this.#sampledPeakBytes ?? 0, peakBytes);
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

  #splitHolds(sharers: Set<WatchedProcess>): boolean {
    if (sharers.size !== this.#splitCount || performance.now() > this.#splitAt + SPLIT_HOLDS.ms) return false;
    let totalBytes = 0;
    let movedBytes = 0;
    for (const watched of sharers) {
      const split = this.#splits.get(watched);
      if (!split) return false;
      totalBytes += split.bytes;
      movedBytes += (watched.stat.faults - split.faults) * PAGE_BYTES;
      movedBytes += Math.abs(neededBytes(watched.memory) - neededBytes(split.of));
    }
    return movedBytes <= totalBytes * SPLIT_HOLDS.share;
  }

  #split(sharers: Set<WatchedProcess>): void {
    const beforeSeconds = ownCpuSeconds();
    this.#splitAt = performance.now();
    this.#splitCount = 0;
    for (const watched of sharers) {
      const bytes = watched.ageSeconds < JUST_FORKED_SECONDS ? undefined : readProportionalBytes(watched.stat.pid);
      if (bytes === undefined || !watched.memory) continue;
      // What it has gained since the sweep is for the next one to count.
      const sweptBytes = Math.min(bytes, neededBytes(watched.memory));
      this.#splits.set(watched, { bytes: sweptBytes, of: watched.memory, faults: watched.stat.faults });
      this.#splitCount++;
    }
    const costMs = (ownCpuSeconds() - beforeSeconds) * 1000;
    this.#nextSplitAt = Math.max(this.#nextSplitAt, this.#splitAt) + costMs / SPLITTING_BUDGET;
  }

  /**
   * Between splits, a new fork is taken to share all that its parent has. Private pages that a process gains are its
   * own, and shared ones are split evenly among the `mappers`.
   */
  #shareOf(watched: WatchedProcess, now: Memory, mappers: number): number {
    const inherited = watched.stat.forkedOnly ? watched.parent?.memory : undefined;
    const { bytes, of: then } = this.#splits.get(watched) ?? { bytes: 0, of: inherited };
    if (neededBytes(now) < neededBytes(then)) return (bytes * neededBytes(now)) / neededBytes(then);
    const sharedGain = (now.sharedBytes - (then?.sharedBytes ?? 0)) / Math.max(1, mappers);
    return Math.max(0, bytes + now.privateBytes - (then?.privateBytes ?? 0) + sharedGain);
  }

  /** How far the process rose above its present size since the last sweep. */
  #spikeOf(watched: WatchedProcess, memory: Memory): number {
    const before = this.#highWater.get(watched) ?? { peakBytes: 0, fileBytes: 0 };
    const [peakBytes, fileBytes] = [memory.peakResidentBytes, Math.max(before.fileBytes, memory.fileBytes)];
    this.#highWater.set(watched, { peakBytes, fileBytes });
    this.#mostFileBytes = Math.max(this.#mostFileBytes, fileBytes);
    return peakBytes > before.peakBytes ? Math.max(0, peakBytes - neededBytes(memory) - fileBytes) : 0;
  }
}
