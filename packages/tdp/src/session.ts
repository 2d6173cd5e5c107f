import { type JobEvent, LIMITS, Refusal, type Sample, type TdpRequest } from '@scansion/protocol';
import { type AttributeListener, type AttributeSpace, CENTRAL_CONTEXT, type Context, JOB_CONTEXT } from './space.ts';

/** The way to the central context. What is put shows in the context that `join` gives. */
export interface Central {
  join(): Context;
  put(name: string, value: unknown, bytes: number | undefined): Promise<void>;
}

/**
 * What tools may ask of the starter. It alone controls processes. With no pid, a request is for the whole job.
 * `asker` stands for one conversation.
 */
export interface ToolHost {
  readonly space: AttributeSpace;
  readonly central?: Central;
  create(argv: string[], paused: boolean, asker: object): Promise<number>;
  attach(pid: number): void;
  pause(pid: number | undefined, asker: object): Promise<void>;
  continue(pid?: number): Promise<void>;
  sample(values: Sample[]): void;
  event(event: JobEvent): void;
  join?(asker: object): void;
  ready?(): void;
  /** The tool can ask for nothing more, so what it has paused must continue. */
  leave?(asker: object): void;
}

export interface TdpResult {
  protocol?: number;
  value?: unknown;
  pid?: number;
}

/** One tool's conversation with the starter, the same on a socket and in the starter's own process. */
export class Session {
  readonly #host: ToolHost;
  readonly #notify: AttributeListener;
  readonly #subscriptions = new Map<string, () => void>();
  readonly #waits = new Set<AbortController>();
  #joined: { tool: string; name: string; context: Context; central: Central | undefined } | undefined;

  constructor(host: ToolHost, notify: AttributeListener) {
    this.#host = host;
    this.#notify = notify;
  }

  get inJobContext(): boolean {
    return this.#joined?.name === JOB_CONTEXT;
  }

  /** `bytes` is the size of a request that came over a socket. */
  async handle(request: TdpRequest, bytes?: number): Promise<TdpResult> {
    if (request.op === 'init') return this.#init(request.tool, request.context ?? JOB_CONTEXT);
    if (!this.#joined) throw new Refusal('conflict', `Send {"op":"init","tool":"NAME"} before "${request.op}".`);
    const { tool, context, central } = this.#joined;
    switch (request.op) {
      case 'get':
        return { value: await this.#get(context, request.name, request.timeoutSeconds) };
      case 'create':
        return { pid: await this.#host.create(request.argv, request.paused ?? false, this) };
      case 'exit':
        this.close();
        break;
      case 'ready':
        context.put(`ready.${tool}`, true, bytes);
        this.#host.ready?.();
        break;
      case 'put':
        if (central) await central.put(request.name, request.value, bytes);
        else context.put(request.name, request.value, bytes);
        break;
      case 'subscribe':
        this.#subscribe(context, request.name);
        break;
      case 'attach':
        this.#host.attach(request.pid);
        break;
      case 'pause':
        await this.#host.pause(request.pid, this);
        break;
      case 'continue':
        await this.#host.continue(request.pid);
        break;
      case 'sample':
        this.#host.sample(request.values);
        break;
      case 'event':
        this.#host.event({ kind: request.kind, text: request.text });
        break;
    }
    return {};
  }

  close(): void {
    this.#host.leave?.(this);
    for (const wait of this.#waits) wait.abort(new Refusal('conflict', 'The tool left the context while it waited.'));
    for (const unsubscribe of this.#subscriptions.values()) unsubscribe();
    this.#subscriptions.clear();
    if (this.#joined && !this.#joined.central) this.#host.space.leave(this.#joined.name);
    this.#joined = undefined;
  }

  #init(tool: string, name: string): TdpResult {
    if (this.#joined) throw new Refusal('conflict', `Already in context "${this.#joined.name}". Send "exit" first.`);
    const central = name === CENTRAL_CONTEXT ? this.#host.central : undefined;
    this.#joined = { tool, name, context: central?.join() ?? this.#host.space.join(name), central };
    this.#host.join?.(this);
    return { protocol: 1 };
  }

  async #get(context: Context, name: string, timeoutSeconds: number | undefined): Promise<unknown> {
    this.#requireRoom();
    const wait = new AbortController();
    const expire = () => wait.abort(new Refusal('timeout', `Nothing put "${name}" within ${timeoutSeconds} s.`));
    const timer = timeoutSeconds === undefined ? undefined : setTimeout(expire, timeoutSeconds * 1000);
    this.#waits.add(wait);
    try {
      return await context.get(name, wait.signal);
    } finally {
      clearTimeout(timer);
      this.#waits.delete(wait);
    }
  }

  #subscribe(context: Context, pattern: string): void {
    if (this.#subscriptions.has(pattern)) return;
    this.#requireRoom();
    this.#subscriptions.set(pattern, context.subscribe(pattern, this.#notify));
  }

  #requireRoom(): void {
    if (this.#waits.size + this.#subscriptions.size >= LIMITS.tdpWaits) {
      throw new Refusal('too-large', `A tool has at most ${LIMITS.tdpWaits} subscriptions and waiting gets.`);
    }
  }
}
