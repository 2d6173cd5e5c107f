import { metered } from '../process/own-cpu.ts';

/** Repeats some work between the samples, and as much more seldom as keeps it within its share of a core. */
export class Poller {
  readonly #budget: number;
  readonly #work: () => number | undefined;
  #timer: NodeJS.Timeout | undefined;
  #meanCostMs = 0;

  /** `work` answers with the milliseconds until it is wanted again, or with nothing to stop. */
  constructor(budget: number, work: () => number | undefined) {
    this.#budget = budget;
    this.#work = work;
  }

  /** Does nothing if it is under way. */
  start(afterMs: number): void {
    this.#timer ??= setTimeout(() => this.#run(), Math.max(afterMs, this.#meanCostMs / this.#budget)).unref();
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #run(): void {
    this.#timer = undefined;
    const afterMs = metered(this.#work, (cpuSeconds) => {
      // Smoothed, so that one collection of garbage makes no long gap.
      this.#meanCostMs += (cpuSeconds * 1000 - this.#meanCostMs) / 8;
    });
    if (afterMs !== undefined) this.start(afterMs);
  }
}
