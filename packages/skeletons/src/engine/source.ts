/** An item, or what has become of it, with its place in the input. */
export interface Entry {
  index: number;
  value: unknown;
}

export interface Source {
  /** Waits for at least one entry, and gives undefined at the end. `wanted` is a hint. One call at a time. */
  pull(wanted: number): Promise<Entry[] | undefined>;
}

export type Input = Iterable<unknown> | AsyncIterable<unknown>;

export function sizeOf(items: Input): number | undefined {
  if (items instanceof Set || items instanceof Map) return items.size;
  return Array.isArray(items) || ArrayBuffer.isView(items) ? (items as unknown[]).length : undefined;
}

/** Reads the input on demand, and closes it if the run stops first. */
export function readInput(items: Input, stopped: AbortSignal): Source {
  const isAsync = Symbol.asyncIterator in Object(items);
  const iterator = isAsync
    ? (items as AsyncIterable<unknown>)[Symbol.asyncIterator]()
    : (items as Iterable<unknown>)[Symbol.iterator]();
  let index = 0;
  let ended = false;
  // Nothing waits for this: a generator that is stuck in `next` would never answer.
  const close = async () => ended || iterator.return?.();
  stopped.addEventListener('abort', () => close().catch(() => {}));

  return {
    async pull(wanted) {
      const entries: Entry[] = [];
      // An async item is passed on at once, since the next may be long in coming.
      while (!ended && entries.length < (isAsync ? 1 : wanted)) {
        const step = isAsync ? await iterator.next() : (iterator.next() as IteratorResult<unknown>);
        if (step.done) ended = true;
        else entries.push({ index: index++, value: step.value });
      }
      return entries.length > 0 ? entries : undefined;
    },
  };
}
