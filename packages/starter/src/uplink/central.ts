// This starter's copy of the central context. It has a connection of its own, made when a tool first joins, since a
// tool may need the others before its job has started.
import { setTimeout as delay } from 'node:timers/promises';
import {
  CENTRAL_NAMESPACE,
  type CentralPut,
  type CentralToStarter,
  type JobIdentity,
  messageOf,
  Refusal,
  type StarterToCentral,
  TASK_PREFIX,
  unwrap,
} from '@scansion/protocol';
import { type Central, Context } from '@scansion/tdp';
import type { Socket } from 'socket.io-client';
import type { UplinkOptions } from './uplink.ts';

const ANSWER_MS = 5000;
const RETRY_MS = 1000;

type CentralSocket = Socket<CentralToStarter, StarterToCentral>;

const send = async (socket: CentralSocket, put: CentralPut) =>
  unwrap(await socket.timeout(ANSWER_MS).emitWithAck('put', put));

export class CentralLink implements Central {
  readonly #context = new Context();
  readonly #member: { job: string; starter: string };
  readonly #options: Pick<UplinkOptions, 'locate' | 'warn'>;
  /** The names that this starter's tools have put, and as JSON, the values that the server has not had. */
  readonly #own = new Set<string>();
  readonly #unsent = new Map<string, string>();
  #socket: CentralSocket | undefined;
  #firstTry: Promise<void> | undefined;
  #isClosed = false;

  constructor({ job, starter, guestOf }: JobIdentity, options: Pick<UplinkOptions, 'locate' | 'warn'>) {
    this.#member = { job, starter: guestOf ?? starter };
    this.#options = options;
  }

  join(): Context {
    this.#firstTry ??= new Promise((tried) => void this.#run(tried));
    return this.#context;
  }

  /** The value comes back from the server, so that every starter sees the puts in one order. */
  async put(name: string, value: unknown, bytes: number | undefined): Promise<void> {
    if (name.startsWith(TASK_PREFIX))
      throw new Refusal('forbidden', `"${name}" is the server's attribute. Choose another name.`);
    await this.#firstTry;
    const text = JSON.stringify(value);
    try {
      if (!this.#socket) throw new Error('The server is away');
      await send(this.#socket, { name, text });
    } catch (error) {
      if (error instanceof Refusal) throw error;
      this.#context.put(name, value, bytes);
      this.#unsent.set(name, text);
      // If it only hangs, the next connection carries this.
      this.#socket?.disconnect();
    }
    this.#own.add(name);
  }

  close(): void {
    this.#isClosed = true;
    this.#socket?.disconnect();
  }

  async #run(tried: () => void): Promise<void> {
    let hasWarned = false;
    while (!this.#isClosed) {
      await this.#converse(tried).catch((error) => {
        if (!(error instanceof Refusal) || hasWarned) return;
        hasWarned = true;
        this.#options.warn(`The central context is not shared: ${messageOf(error)}`);
      });
      tried();
      await delay(RETRY_MS * (0.5 + Math.random()), undefined, { ref: false });
    }
  }

  async #converse(joined: () => void): Promise<void> {
    const endpoint = this.#options.locate();
    if (!endpoint) return;
    const { connected, dial } = await import('./dial.ts');
    const socket: CentralSocket = dial(endpoint, CENTRAL_NAMESPACE);
    const told = new Set<string>();
    socket.on('attribute', (name, text) => {
      const isRepeated = !told.has(name) && text === JSON.stringify(this.#context.peek(name));
      told.add(name);
      if (!isRepeated && !this.#unsent.has(name)) this.#context.put(name, JSON.parse(text));
    });
    const closed = new Promise((resolve) => socket.on('disconnect', resolve));
    try {
      await connected(socket);
      unwrap(await socket.timeout(ANSWER_MS).emitWithAck('join', this.#member));
      // The server keeps the context in memory, so after a restart it is the starters that have it.
      for (const name of [...this.#own].filter((each) => !told.has(each) && !this.#unsent.has(each))) {
        await send(socket, { name, text: JSON.stringify(this.#context.peek(name)), ifAbsent: true });
      }
      while (this.#unsent.size > 0) for (const [name, text] of this.#unsent) await this.#catchUp(socket, name, text);
      this.#socket = socket;
      joined();
      if (!this.#isClosed) await closed;
    } finally {
      this.#socket = undefined;
      socket.disconnect();
    }
  }

  async #catchUp(socket: CentralSocket, name: string, text: string): Promise<void> {
    await send(socket, { name, text }).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      this.#options.warn(`The attribute "${name}" is not shared: ${error.message}`);
    });
    if (this.#unsent.get(name) === text) this.#unsent.delete(name);
  }
}
