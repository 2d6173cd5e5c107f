/** Hands items to `handle` one batch at a time. An item waits only while a batch is under way, never for a timer. */
export class Batcher<Item> {
  readonly #handle: (items: Item[]) => Promise<void>;
  #next: { items: Item[]; done: Promise<void> } | undefined;
  #tail: Promise<void> = Promise.resolve();
  #batches = 0;

  constructor(handle: (items: Item[]) => Promise<void>) {
    this.#handle = handle;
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
      this.#tail = done.catch(() => {});
    }
    this.#next.items.push(item);
    return this.#next.done;
  }

  /** Resolves once every item added so far has been handled. */
  drained(): Promise<void> {
    return this.#tail;
  }
}
