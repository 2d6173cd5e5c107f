import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { realm } from './threads/realm.js';

/** An export of a module, to be run on worker threads. `threaded` makes one. */
export interface ThreadedTask<In, Out> {
  readonly moduleUrl: string;
  readonly exportName: string;
  /** Never set: it carries the types. */
  readonly signature?: (item: In) => Out;
}

/** What to do with one item. A function is called on this thread, and its signal aborts when the run stops. */
export type Task<In, Out> =
  ((item: In, context: { readonly signal: AbortSignal }) => Out | PromiseLike<Out>) | ThreadedTask<In, Out>;

/** Names a function for worker threads: `threaded<typeof resize>(new URL('./resize.js', import.meta.url), 'resize')`. */
export function threaded<Fn extends (item: never) => unknown = (item: unknown) => unknown>(
  module: URL | string,
  exportName = 'default',
): ThreadedTask<Parameters<Fn>[0], Awaited<ReturnType<Fn>>> {
  const place = String(module);
  if (isAbsolute(place)) return { moduleUrl: pathToFileURL(place).href, exportName };
  if (URL.canParse(place)) return { moduleUrl: place, exportName };
  throw new TypeError(`"${place}" is not a URL or an absolute path. Use new URL('./task.js', import.meta.url).`);
}

/** Marks an item or a result, so that these parts of it (buffers, ports) move between threads without a copy. */
export function transfer<Value extends object>(value: Value, parts: readonly object[]): Value {
  realm.transfers.set(value, parts);
  return value;
}
