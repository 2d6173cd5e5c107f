import { setTimeout as delay } from 'node:timers/promises';

/** Hands items to `handle` one batch at a time. An item waits only for the batch under way, and the rest after it. */
export class Batcher<Item> {
  readonly #handle: (items: Item[]) => Promise<void>;
  readonly #restMsAfter: (items: Item[]) => number;
  #next: { items: Item[]; done: Promise<void> } | undefined;
  #tail: Promise<void> = Promise.resolve();
  #batches = 0;

  constructor(handle: (items: Item[]) => Promise<void>, restMsAfter = (_items: Item[]) => 0) {
    this.#handle = handle;
    this.#restMsAfter = restMsAfter;
  }

  get idle(): boolean {
    return this.#batches === 0;
  }

  /** Settles as the item's batch does. */
  add(item: Item): Promise<void> {
    if (!this.#next) {
      const items: Item[] = [];
      this.#batches++;
      const done = this.#tail.then(async () => {
        this.#next = undefined;
        try {
          await this.#handle(items);
        } finally {
          this.#batches--;
        }
      });
      this.#next = { items, done };
      const rest = () => {
        const restMs = this.#restMsAfter(items);
        return restMs > 0 ? delay(restMs) : undefined;
      };
      this.#tail = done.then(rest, rest);
    }
    this.#next.items.push(item);
    return this.#next.done;
  }

  /** Resolves once every item added so far has been handled. */
  drained(): Promise<void> {
    return this.#tail;
  }
}
