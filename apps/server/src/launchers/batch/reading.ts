// A batch system's hosts. They are read only when somebody wants them, and one reading serves all for a while.
import { EventEmitter } from 'node:events';
import { type Cluster, messageOf, Refusal } from '@scansion/protocol';

export const FRESH_MS = 30_000;
/** After news of one of our jobs, which changes what is allocated. */
const SOONEST_MS = 2000;

export class Reading<Whole extends Cluster> extends EventEmitter<{ changed: [] }> {
  /** Until then the batch system is asked nothing, unless a job is submitted to it. */
  isInUse: boolean;
  readonly #readHosts: () => Promise<Omit<Whole, 'heardAt' | 'problem'>>;
  #latest: Whole;
  #reading: Promise<void> | undefined;
  #readAtMs = -Infinity;
  #freshMs = FRESH_MS;

  constructor(unread: Whole, isInUse: boolean, readHosts: () => Promise<Omit<Whole, 'heardAt' | 'problem'>>) {
    super();
    this.#latest = unread;
    this.isInUse = isInUse;
    this.#readHosts = readHosts;
  }

  get latest(): Whole {
    return this.#latest;
  }

  expire(): void {
    this.#freshMs = Math.min(this.#freshMs, SOONEST_MS);
  }

  /** It never rejects. */
  async refresh(): Promise<void> {
    if (performance.now() - this.#readAtMs >= this.#freshMs) this.#reading ??= this.#read();
    await this.#reading;
  }

  /** For a decision, which must not rest on an old failure. `anew` takes no reading that has already begun. */
  async demand(anew = false): Promise<Whole> {
    if (anew) await this.#reading;
    if (anew || this.#latest.problem) this.#freshMs = 0;
    await this.refresh();
    if (this.#latest.problem) throw new Refusal('unavailable', this.#latest.problem);
    return this.#latest;
  }

  async #read(): Promise<void> {
    this.#freshMs = FRESH_MS;
    try {
      this.#latest = { ...this.#latest, ...(await this.#readHosts()), heardAt: Date.now(), problem: null };
      this.isInUse = true;
    } catch (error) {
      this.#latest = { ...this.#latest, problem: messageOf(error) };
    }
    this.#readAtMs = performance.now();
    this.#reading = undefined;
    this.emit('changed');
  }
}
