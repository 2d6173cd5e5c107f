// The most tasks at once over all of a run's stages. At that limit the stages share their threads, so fast stages
// merge onto one, and the rest go to the slow stage.
import type { ThreadedTask } from '../task.ts';
import type { Thread } from '../threads/thread.ts';

/** What the budget needs of a stage. */
interface Stage {
  readonly sharedThreads: number;
  dispatch(): void;
  lend(): Thread | undefined;
}

export class Budget {
  limit: number;
  busyWorkers = 0;
  /** The last stage comes first: work that is nearly done goes before new work. */
  readonly #stages: Stage[] = [];

  constructor(limit = Infinity) {
    this.limit = limit;
  }

  get hasRoom(): boolean {
    return this.busyWorkers < this.limit;
  }

  /** How many more threads the stages may start between them. Below zero after a cut. */
  get spareThreads(): number {
    return this.#stages.reduce((spare, stage) => spare - stage.sharedThreads, this.limit);
  }

  enrol(stage: Stage): void {
    this.#stages.unshift(stage);
  }

  change(limit: number): void {
    this.limit = limit;
    this.dispatch();
  }

  dispatch(): void {
    for (const stage of this.#stages) stage.dispatch();
  }

  /** Another stage's idle thread, if no more may start. */
  borrow(task: ThreadedTask<never, unknown>): Thread | undefined {
    if (this.spareThreads > 0) return undefined;
    for (const stage of this.#stages) {
      const thread = stage.lend();
      if (thread) return thread.assign(task);
    }
    return undefined;
  }
}
