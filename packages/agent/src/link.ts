// The agent's connection to the server, dialled again for as long as the agent runs.
import { setTimeout as delay } from 'node:timers/promises';
import {
  AGENTS_NAMESPACE,
  type AgentToServer,
  messageOf,
  Refusal,
  type ServerToAgent,
  type ServerToHost,
  unwrap,
} from '@scansion/protocol';
import type { Join } from '@scansion/protocol/schemas';
import { connected, dial, type Endpoint } from '@scansion/starter/dial';
import type { Socket } from 'socket.io-client';

const RETRY_MS = { least: 250, most: 2000 };
const JOIN_MS = 15_000;
const LEAVE_MS = 1000;

export type AgentSocket = Socket<ServerToAgent & ServerToHost, AgentToServer>;

export interface LinkOptions {
  locate(): Endpoint | undefined;
  /** What to join with, as of now. */
  introduce(endpoint: Endpoint): Join;
  handlers: ServerToAgent & ServerToHost;
  onJoined(endpoint: Endpoint, isFirst: boolean): void;
  tell(message: string): void;
}

/** Trying again would not help: the token, the name or the version is wrong. */
const isFinal = (error: unknown) =>
  error instanceof Refusal && !['unavailable', 'timeout', 'too-many'].includes(error.code);

export class Link {
  /** Set from the answer to `join` until the connection is lost. */
  joined: { socket: AgentSocket; endpoint: Endpoint } | undefined;
  readonly #options: LinkOptions;
  #socket: AgentSocket | undefined;
  #hasJoined = false;
  #isLeaving = false;

  constructor(options: LinkOptions) {
    this.#options = options;
  }

  /** Throws if the server will not have this agent. */
  async run(): Promise<void> {
    const { locate, tell } = this.#options;
    let retryMs = RETRY_MS.least;
    for (let isFirstTry = true; !this.#isLeaving; isFirstTry = false) {
      const endpoint = locate();
      try {
        if (!endpoint) throw new Error('it is not running');
        await this.#converse(endpoint);
        if (!this.#isLeaving) tell('Lost the server. Jobs run on, and the agent keeps trying.');
        retryMs = RETRY_MS.least;
      } catch (error) {
        if (isFinal(error)) throw error;
        if (isFirstTry && !this.#isLeaving) {
          const server = endpoint?.url ?? "this home's server";
          tell(`Cannot reach ${server} (${messageOf(error)}). The agent keeps trying; check SCANSION_URL.`);
        }
      }
      // Many agents lose one server at once, and should not all come back at once.
      await delay(retryMs * (0.5 + Math.random()));
      retryMs = Math.min(RETRY_MS.most, retryMs * 2);
    }
  }

  async leave(): Promise<void> {
    this.#isLeaving = true;
    const socket = this.#socket;
    const answered = socket?.connected ? socket.timeout(LEAVE_MS).emitWithAck('leave') : undefined;
    await answered?.catch(() => {});
    socket?.disconnect();
  }

  /** Settles when a connection that had joined is lost. */
  async #converse(endpoint: Endpoint): Promise<void> {
    const { handlers, introduce, onJoined } = this.#options;
    const socket: AgentSocket = dial(endpoint, AGENTS_NAMESPACE);
    this.#socket = socket;
    for (const event of Object.keys(handlers) as (keyof LinkOptions['handlers'])[]) socket.on(event, handlers[event]);
    const closed = new Promise((resolve) => socket.on('disconnect', resolve));
    try {
      await connected(socket).catch((error) => {
        if (messageOf(error) !== 'Invalid namespace') throw error;
        throw new Refusal('conflict', `The server at ${endpoint.url} has no pool. Upgrade it to this agent's version.`);
      });
      unwrap<object>(await socket.timeout(JOIN_MS).emitWithAck('join', introduce(endpoint)));
      this.joined = { socket, endpoint };
      onJoined(endpoint, !this.#hasJoined);
      this.#hasJoined = true;
      await closed;
    } finally {
      this.joined = undefined;
      socket.disconnect();
    }
  }
}
