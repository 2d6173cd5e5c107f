import type { MetricValues } from '@scansion/protocol';

/** A count of cores is enough if the run would take no more than this much longer with it. */
const TOLERATED_DELAY = 0.1;
const STEPS_PER_CORE = 10;

/** How many cores a job could use. Its mean would starve a job that has a serial phase and a parallel one. */
export class CoreDemand {
  /** By the threads that ran or could have, the time for which they did. */
  readonly #seconds = new Map<number, number>();

  add(job: MetricValues, seconds: number): void {
    const threads = (job['cpu.cores'] ?? 0) + (job['cpu.waitingThreads'] ?? 0);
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
