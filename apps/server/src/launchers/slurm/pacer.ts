const SOONEST_MS = 2000;
const LATEST_MS = 60_000;
/** On a free node, a job's starter reports within about this time, and then Slurm need not be asked. */
const SETTLE_MS = 1000;

/** Runs a look soon after news, and ever more seldom while there is none. Looks never overlap or crowd. */
export class Pacer {
  readonly #look: () => Promise<boolean>;
  #timer: NodeJS.Timeout | undefined;
  #dueAtMs = Infinity;
  #lookedAtMs = -Infinity;
  #gapMs = SOONEST_MS;
  #isLooking = false;
  #hasNews = false;
  #isClosed = false;

  /** `look` never rejects, and says whether there is anything left to look at. */
  constructor(look: () => Promise<boolean>) {
    this.#look = look;
  }

  nudge(): void {
    this.#gapMs = SOONEST_MS;
    this.#hasNews = true;
    if (!this.#isLooking) this.#plan(Math.max(performance.now() + SETTLE_MS, this.#lookedAtMs + SOONEST_MS));
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  #plan(atMs: number): void {
    if (this.#isClosed || atMs >= this.#dueAtMs) return;
    clearTimeout(this.#timer);
    this.#dueAtMs = atMs;
    this.#timer = setTimeout(() => void this.#run(), atMs - performance.now());
  }

  async #run(): Promise<void> {
    [this.#dueAtMs, this.#isLooking, this.#hasNews] = [Infinity, true, false];
    const hasMore = await this.#look();
    [this.#isLooking, this.#lookedAtMs] = [false, performance.now()];
    if (hasMore || this.#hasNews) this.#plan(this.#lookedAtMs + this.#gapMs);
    this.#gapMs = Math.min(LATEST_MS, this.#gapMs * 1.5);
  }
}
