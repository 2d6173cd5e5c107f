// The pages of the job's memory files that none of its processes has mapped, and so none has in its resident size.
import {
  findTmpfs,
  type MemoryFile,
  readHostSharedBytes,
  readMappings,
  readMemoryFile,
  readMemoryFiles,
} from '@scansion/procfs';
import { metered } from '../process/own-cpu.ts';
import type { WatchedProcess } from './watched-process.ts';

/** Descriptors are listed once the host's shared memory has grown this much, or in case a fall has hidden that. */
const LIST_AFTER = { bytes: 2 * 1024 * 1024, ms: 30_000 };
/** Listing descriptors, and walking mappings, each get this share of the time at most. */
const BUDGET = 0.003;
/** Time that may be spent ahead, so that the cold first use of each does not put off the second. */
const CREDIT_MS = 3000;

const sharedBytesOf = (processes: WatchedProcess[]) =>
  processes.reduce((total, { memory }) => total + (memory?.sharedBytes ?? 0), 0);

class Allowance {
  #nextAtMs = -Infinity;

  /** Does the work, unless the earlier work has used up the time. */
  spend(work: () => void): void {
    const nowMs = performance.now();
    if (nowMs < this.#nextAtMs) return;
    metered(work, (cpuSeconds) => {
      this.#nextAtMs = Math.max(this.#nextAtMs, nowMs - CREDIT_MS) + (cpuSeconds * 1000) / BUDGET;
    });
  }
}

export class UnmappedMemory {
  /** By key, each with the first process that was found to have it open. */
  readonly #held = new Map<string, { file: MemoryFile; holder: WatchedProcess }>();
  /** Those that have not run since their descriptors were listed. */
  #listed = new WeakSet<WatchedProcess>();
  readonly #listing = new Allowance();
  readonly #walking = new Allowance();
  #listedAtMs = 0;
  #hostBytes = 0;
  #leastHostBytes = readHostSharedBytes();
  #isOnTmpfs: ((path: string) => boolean) | undefined;
  /** As of the last walk: what was mapped of each file, and all the shared memory that the processes had mapped. */
  #mapped = { byKey: new Map<string, number>(), sharedBytes: 0 };
  #sharedBytesAtWalk = 0;

  /** An attached job may hold such files from before. */
  constructor(isAttached: boolean) {
    if (isAttached) this.#leastHostBytes = 0;
  }

  /** The bytes of each process that holds any. */
  measure(processes: WatchedProcess[]): Map<WatchedProcess, number> {
    this.#follow(processes);
    const byHolder = new Map<WatchedProcess, number>();
    if (this.#held.size === 0) return byHolder;
    const sharedBytes = sharedBytesOf(processes);
    if (sharedBytes !== this.#sharedBytesAtWalk) this.#walking.spend(() => this.#walk(processes));
    // What has been mapped since the walk may be these files, so it is taken to be: no page may count twice.
    let maybeMappedBytes = Math.max(0, sharedBytes - this.#mapped.sharedBytes);
    for (const { file, holder } of this.#held.values()) {
      const unmappedBytes = Math.max(0, file.bytes - (this.#mapped.byKey.get(file.key) ?? 0));
      byHolder.set(holder, (byHolder.get(holder) ?? 0) + Math.max(0, unmappedBytes - maybeMappedBytes));
      maybeMappedBytes = Math.max(0, maybeMappedBytes - unmappedBytes);
    }
    return byHolder;
  }

  #follow(processes: WatchedProcess[]): void {
    const hostBytes = readHostSharedBytes();
    const alive = new Set(this.#held.size > 0 ? processes : []);
    for (const [key, { file, holder }] of this.#held) {
      const isAlive = alive.has(holder);
      if (isAlive && hostBytes === this.#hostBytes) continue;
      const now = isAlive ? readMemoryFile(holder.stat.liveThreadId, file.fd, file.target) : undefined;
      if (now?.key === key) this.#held.set(key, { file: now, holder });
      else {
        this.#held.delete(key);
        // Another process may have it open too.
        this.#listed = new WeakSet();
        this.#leastHostBytes = 0;
      }
    }
    this.#hostBytes = hostBytes;
    this.#leastHostBytes = Math.min(this.#leastHostBytes, hostBytes);
    for (const watched of processes) if (watched.restedSweeps === 0) this.#listed.delete(watched);
    const isOverdue = performance.now() > this.#listedAtMs + LIST_AFTER.ms;
    if (hostBytes - (isOverdue ? 0 : this.#leastHostBytes) < LIST_AFTER.bytes) return;
    this.#listing.spend(() => this.#list(processes));
  }

  #list(processes: WatchedProcess[]): void {
    this.#isOnTmpfs ??= findTmpfs();
    for (const holder of processes) {
      if (this.#listed.has(holder)) continue;
      this.#listed.add(holder);
      for (const file of readMemoryFiles(holder.stat.liveThreadId, this.#isOnTmpfs)) {
        if (!this.#held.has(file.key)) this.#held.set(file.key, { file, holder });
      }
    }
    this.#listedAtMs = performance.now();
    this.#leastHostBytes = this.#hostBytes;
  }

  #walk(processes: WatchedProcess[]): void {
    const mapped = { byKey: new Map<string, number>(), sharedBytes: 0 };
    for (const { stat, memory } of processes) {
      const mappings = memory?.sharedBytes ? readMappings(stat.liveThreadId) : undefined;
      if (!memory || !mappings) continue;
      for (const [key, bytes] of mappings.shares) mapped.byKey.set(key, (mapped.byKey.get(key) ?? 0) + bytes);
      // Only what the walk saw: a mapping that is being undone has left `smaps`, and is still in `status`.
      mapped.sharedBytes += Math.max(0, Math.min(memory.sharedBytes, mappings.residentBytes - memory.fileBytes));
    }
    this.#mapped = mapped;
    this.#sharedBytesAtWalk = sharedBytesOf(processes);
  }
}
