// Keeps the spool flowing to the server, and reconnects for as long as the job runs. Nothing here can fail the job.
import { setTimeout as delay } from 'node:timers/promises';
import { type Command, type Conclusion, Refusal } from '@scansion/protocol';
import type { Connection } from './connection.ts';
import type { Endpoint } from './dial.ts';
import type { Spool } from './spool.ts';

const RETRY_MS = { least: 250, most: 2000 };
/** The job's end waits this long for a server that has stopped answering, and this long for one that is slow. */
const FINISH_MS = { silent: 2000, most: 10_000 };

const MOST_REST_MS = 5000;
const BACKLOG_LINES = 10;

export interface UplinkOptions {
  /** Asked before each try, since a restarted server may have moved. */
  locate(): Endpoint | undefined;
  nowSeconds(): number;
  obey(command: Command): Promise<void>;
  warn(message: string): void;
  onDisconnect?(): void;
}

export class Uplink {
  connected = false;
  /** Set if the server took the last frame in time. */
  conclusion: Conclusion | undefined;
  readonly #spool: Spool;
  readonly #options: UplinkOptions;
  readonly #warned = new Set<string>();
  readonly #done: Promise<void>;
  #wake = () => {};
  #finishing = false;
  #heardAt = 0;

  constructor(spool: Spool, options: UplinkOptions) {
    this.#spool = spool;
    this.#options = options;
    this.#done = this.#run();
  }

  /** Call after adding to the spool. */
  push(): void {
    if (this.connected) this.#wake();
  }

  /** Delivers what it can without holding the caller up for long. Many starters that end at once make a server slow. */
  async finish(isOneOfMany = false): Promise<void> {
    this.#finishing = true;
    this.#heardAt = performance.now();
    this.#wake();
    const giveUpAt = performance.now() + FINISH_MS.most;
    const done = this.#done.then(() => true);
    while (performance.now() < Math.min(giveUpAt, isOneOfMany ? Infinity : this.#heardAt + FINISH_MS.silent)) {
      if (await Promise.race([done, delay(100)])) return;
    }
  }

  async #run(): Promise<void> {
    for (let retryMs = RETRY_MS.least; ; retryMs = Math.min(RETRY_MS.most, retryMs * 2)) {
      const isLastTry = this.#finishing;
      try {
        if (await this.#converse()) retryMs = RETRY_MS.least;
      } catch (error) {
        if (error instanceof Refusal && error.code !== 'unavailable') this.#warnOnce(error.code, error.message);
      }
      if (isLastTry || (this.#finishing && this.#spool.isEmpty)) return;
      // Many starters lose one server at once, and should not all come back at once.
      if (!this.#finishing) await Promise.race([this.#woken(), delay(retryMs * (0.5 + Math.random()))]);
    }
  }

  /** Says whether there was a server to talk to. */
  async #converse(): Promise<boolean> {
    const { locate, obey } = this.#options;
    const endpoint = locate();
    if (!endpoint) return false;
    // Loaded only now, so that the job does not wait for it to start.
    const { connect } = await import('./connection.ts');
    const connection = await connect(endpoint, { ...this.#spool.header.identity, live: true }, obey);
    this.connected = true;
    void connection.closed.then(() => {
      this.connected = false;
      this.#options.onDisconnect?.();
      this.#wake();
    });
    try {
      await this.#pump(connection);
      return true;
    } finally {
      connection.close();
    }
  }

  /** The first batch goes even if it is empty, since it introduces the job. */
  async #pump(connection: Connection): Promise<void> {
    do {
      this.#heardAt = performance.now();
      const batch = this.#spool.nextBatch();
      const { refused, conclusion, restMs = 0 } = await connection.send(batch.lines, this.#options.nowSeconds());
      batch.delivered();
      this.conclusion = conclusion;
      if (refused[0]) this.#warnOnce('frame', refused[0]);
      // A backlog goes on at once.
      const dueMs = performance.now() + (batch.lines.length < BACKLOG_LINES ? Math.min(restMs, MOST_REST_MS) : 0);
      const isResting = () => this.#spool.isEmpty || performance.now() < dueMs;
      while (this.connected && isResting() && !this.#finishing) await this.#woken();
    } while (this.connected && !this.#spool.isEmpty);
  }

  #woken(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  #warnOnce(kind: string, message: string): void {
    if (this.#warned.has(kind)) return;
    this.#warned.add(kind);
    this.#options.warn(`${message} The job runs on.`);
  }
}
