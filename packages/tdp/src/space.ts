import { formatBytes, LIMITS, Refusal } from '@scansion/protocol';

export type AttributeListener = (name: string, value: unknown) => void;

/** The context that the starter and its tools share. It lasts as long as the job. */
export const JOB_CONTEXT = 'job';
/** The context that all the starters of a job share, through the server. */
export const CENTRAL_CONTEXT = 'central';

export function matchesAttribute(pattern: string, name: string): boolean {
  return pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern;
}

/** Named values that can be waited for and followed. */
export class Context {
  readonly #values = new Map<string, unknown>();
  readonly #sizes = new Map<string, number>();
  #totalBytes = 0;
  readonly #subscriptions = new Set<{ pattern: string; listener: AttributeListener }>();

  /** `bytes` is given for what comes from outside, which is limited. The starter's own attributes always fit. */
  put(name: string, value: unknown, bytes?: number): void {
    if (bytes !== undefined) this.#charge(name, bytes);
    this.#values.set(name, value);
    for (const { pattern, listener } of [...this.#subscriptions]) {
      if (matchesAttribute(pattern, name)) listener(name, value);
    }
  }

  #charge(name: string, bytes: number): void {
    const totalBytes = this.#totalBytes - (this.#sizes.get(name) ?? 0) + bytes;
    if (totalBytes > LIMITS.tdpContextBytes || (!this.#sizes.has(name) && this.#sizes.size >= LIMITS.tdpAttributes)) {
      const most = `${LIMITS.tdpAttributes} attributes and ${formatBytes(LIMITS.tdpContextBytes)}`;
      throw new Refusal('too-large', `A context holds at most ${most}. Reuse a name.`);
    }
    this.#sizes.set(name, bytes);
    this.#totalBytes = totalBytes;
  }

  peek(name: string): unknown {
    return this.#values.get(name);
  }

  /** Waits until the attribute exists. */
  get(name: string, signal: AbortSignal): Promise<unknown> {
    if (this.#values.has(name)) return Promise.resolve(this.#values.get(name));
    return new Promise((resolve, reject) => {
      const abort = () => {
        unsubscribe();
        reject(signal.reason);
      };
      const unsubscribe = this.subscribe(name, (found, value) => {
        if (found !== name) return;
        unsubscribe();
        signal.removeEventListener('abort', abort);
        resolve(value);
      });
      signal.addEventListener('abort', abort);
    });
  }

  /** Tells of the present values, then of every put. A pattern is a name, or a prefix followed by `*`. */
  subscribe(pattern: string, listener: AttributeListener): () => void {
    const subscription = { pattern, listener };
    this.#subscriptions.add(subscription);
    for (const [name, value] of [...this.#values]) if (matchesAttribute(pattern, name)) listener(name, value);
    return () => this.#subscriptions.delete(subscription);
  }
}

/** Contexts by name. One is made when its first user joins, and dropped when its last one leaves. */
export class AttributeSpace {
  readonly #contexts = new Map<string, { context: Context; users: number }>();

  join(name: string): Context {
    const entry = this.#contexts.get(name) ?? { context: new Context(), users: 0 };
    if (entry.users === 0 && this.#contexts.size >= LIMITS.tdpContexts) {
      throw new Refusal('too-large', `A job has at most ${LIMITS.tdpContexts} contexts. Exit one first.`);
    }
    entry.users++;
    this.#contexts.set(name, entry);
    return entry.context;
  }

  leave(name: string): void {
    const entry = this.#contexts.get(name);
    if (entry && --entry.users === 0) this.#contexts.delete(name);
  }
}
