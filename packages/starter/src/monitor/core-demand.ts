import type { MetricValues } from '@scansion/protocol';

/** A count of cores is enough if the run would take no more than this much longer with it. */
const TOLERATED_DELAY = 0.1;
const STEPS_PER_CORE = 10;
const NEARLY_WHOLE = 0.25;

/** How many cores a job could use. Its mean would starve a job that has a serial phase and a parallel one. */
export class CoreDemand {
  /** By the threads that ran or could have, the time for which they did. */
  readonly #seconds = new Map<number, number>();

  add(job: MetricValues, seconds: number): void {
    const cores = job['cpu.cores'] ?? 0;
    // Helper threads queue too, most of all as a job starts. So only whole threads count, and none in the first sample.
    // Pools of threads inside a pool of workers grow with the cores, so more would not end their queue.
    const isNested = (job['team.processes'] ?? 0) > 1;
    const queued =
      this.#seconds.size > 0 && !isNested ? Math.floor(cores + (job['cpu.waitingThreads'] ?? 0) + NEARLY_WHOLE) : 0;
    const threads = Math.max(cores, queued);
    const wanted = Math.round(threads * STEPS_PER_CORE) / STEPS_PER_CORE;
    this.#seconds.set(wanted, (this.#seconds.get(wanted) ?? 0) + seconds);
  }

  /** `most` is all that a node has. */
  enough(most: number): number {
    const spans = [...this.#seconds];
    const timeWith = (cores: number) =>
      spans.reduce((total, [wanted, seconds]) => total + seconds * Math.max(1, wanted / cores), 0);
    const leastSeconds = timeWith(most);
    let cores = 1;
    while (timeWith(cores) > (1 + TOLERATED_DELAY) * leastSeconds) cores++;
    return cores;
  }
}
