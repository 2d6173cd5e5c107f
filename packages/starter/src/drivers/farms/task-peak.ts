// The most memory that one task of a farm needs. A sweep sees each task once at most, and may never meet one at its peak.
import { readAllChildren, readMemory, readStat } from '@scansion/procfs';

/** Bounds the cost of a look. The job's own total shows what a larger task has. */
const MOST_PROCESSES = 16;
/** A look costs about 0.4 ms. It is taken at each chance until the tuner may first act, and then seldom. */
const PACE = { eagerMs: 5000, laterEveryMs: 700 };

/** The highest that a task's processes have each been, added up, without the pages of their files. */
function readTaskPeak(pid: number): number {
  let bytes = 0;
  const pids = [pid];
  for (const each of pids) {
    // A fork that has not become another program still counts its parent's pages.
    const memory = readStat(each)?.forkedOnly === false ? readMemory(each) : undefined;
    bytes += Math.max(0, (memory?.peakResidentBytes ?? 0) - (memory?.fileBytes ?? 0));
    pids.push(...readAllChildren(each).slice(0, MOST_PROCESSES - pids.length));
  }
  return bytes;
}

export class TaskPeak {
  bytes = 0;
  readonly #eagerUntilMs = performance.now() + PACE.eagerMs;
  #dueMs = 0;

  /** Takes the oldest task, which is the nearest to its end, and so to showing its peak. */
  look(pid: number | undefined): void {
    const nowMs = performance.now();
    if (pid === undefined || nowMs < this.#dueMs) return;
    if (nowMs > this.#eagerUntilMs) this.#dueMs = nowMs + PACE.laterEveryMs;
    this.bytes = Math.max(this.bytes, readTaskPeak(pid));
  }
}
