/** A run's results. The run starts at the first read, can be read once, and stops if the reader leaves early. */
export interface Results<Out> extends AsyncIterable<Out> {
  toArray(): Promise<Out[]>;
}

export function resultsOf<Out>(start: () => AsyncIterable<{ value: unknown }[]>, signal?: AbortSignal): Results<Out> {
  let started = false;
  const startOnce = () => {
    if (started) throw new Error('These results have been read already. Keep them with toArray().');
    started = true;
    return start();
  };
  return {
    async *[Symbol.asyncIterator]() {
      for await (const batch of startOnce()) {
        for (const { value } of batch) {
          signal?.throwIfAborted();
          yield value as Out;
        }
      }
    },
    async toArray() {
      const all: Out[] = [];
      for await (const batch of startOnce()) for (const { value } of batch) all.push(value as Out);
      return all;
    },
  };
}
