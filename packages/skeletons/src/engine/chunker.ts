// Sizes chunks by factoring, between a floor that hides the cost of a message and a ceiling that keeps a farm lively.

/** A message costs about 0.1 ms, a twentieth of this. */
const SHORTEST_SECONDS = 0.002;
/** Results, reports and a change of knob all wait for the end of a chunk. */
const LONGEST_SECONDS = 0.05;
const MOST_ITEMS = 4096;
const MOST_BYTES = 4 * 1024 * 1024;
/** One cheap item says little of the next thousand. */
const GROWTH = 4;
/** The weight left to earlier chunks, so that the sizes follow a workload that shifts. */
const MEMORY = 0.7;

export interface ChunkCost {
  items: number;
  taskSeconds: number;
  taskSquares: number;
  /** With the time to copy the items and results. */
  heldSeconds: number;
  bytes: number;
}

export class Chunker {
  /** The largest chunk that it would hand out now. */
  ceiling = 1;
  readonly #recent: ChunkCost = { items: 0, taskSeconds: 0, taskSquares: 0, heldSeconds: 0, bytes: 0 };
  #batch = { size: 1, chunksLeft: 0, workers: 0 };

  learn(cost: ChunkCost): void {
    const recent = this.#recent;
    for (const key of Object.keys(recent) as (keyof ChunkCost)[]) recent[key] = recent[key] * MEMORY + cost[key];
    const fitting = recent.items * Math.min(LONGEST_SECONDS / recent.heldSeconds, MOST_BYTES / recent.bytes);
    const proven = Math.max(this.ceiling, cost.items * GROWTH);
    this.ceiling = Math.max(1, Math.floor(Math.min(fitting, proven, MOST_ITEMS)));
  }

  /** `remaining` is Infinity while the end of the input is not in sight. */
  next(remaining: number, workers: number): number {
    const { items, taskSeconds, taskSquares } = this.#recent;
    if (taskSeconds === 0 || remaining === Infinity) return this.ceiling;
    const meanSeconds = taskSeconds / items;
    if (this.#batch.chunksLeft === 0 || this.#batch.workers !== workers) {
      const variation = Math.sqrt(Math.max(0, taskSquares / items - meanSeconds ** 2)) / meanSeconds;
      // The first batch, with its smaller divisor, is spent on finding the task time.
      const divisor = 2 + variation * Math.sqrt(workers / 2);
      this.#batch = { size: Math.ceil(remaining / (divisor * workers)), chunksLeft: workers, workers };
    }
    this.#batch.chunksLeft--;
    return Math.min(this.ceiling, Math.max(this.#batch.size, Math.ceil(SHORTEST_SECONDS / meanSeconds)));
  }
}
