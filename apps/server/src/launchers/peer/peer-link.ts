// The connection to one peer, dialled again for as long as that is a peer.
import { EventEmitter } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import {
  type DomainOffer,
  failure,
  type HomeToPeer,
  LIMITS,
  messageOf,
  type NewPeer,
  PEERS_NAMESPACE,
  Refusal,
  type RefusalCode,
  type Reply,
} from '@scansion/protocol';
import { domainOfferSchema, parse } from '@scansion/protocol/schemas';
import { connected, dial } from '@scansion/starter/dial';
import type { Socket } from 'socket.io-client';

const RETRY_MS = { least: 250, most: 3000, refused: 60_000 };
const ANSWER_MS = 30_000;
/** Until an upload has been timed. */
const ASSUMED_BYTES_PER_SECOND = 10 * 2 ** 20;

type Hear = (link: PeerLink, news: unknown) => Promise<object>;

export class PeerLink extends EventEmitter<{ connected: []; offered: []; lost: [] }> {
  readonly peer: NewPeer;
  /** Null while it is out of touch. */
  offer: DomainOffer | null = null;
  heardAt: number | null = null;
  problem: string | null = null;
  bytesPerSecond = ASSUMED_BYTES_PER_SECOND;
  roundTripSeconds = 0;
  readonly #hear: Hear;
  #socket: Socket | undefined;
  #isClosed = false;

  constructor(peer: NewPeer, hear: Hear) {
    super();
    this.peer = peer;
    this.#hear = hear;
  }

  /** Settles once its offer has come. Throws if it cannot be reached, or will not have us. */
  async connect(): Promise<void> {
    const socket = dial(this.peer, PEERS_NAMESPACE);
    this.#socket = socket;
    const offered = new Promise<void>((resolve, reject) => {
      socket.on('offer', (offer) => {
        try {
          this.take(offer);
          resolve();
        } catch (error) {
          reject(error);
          socket.disconnect();
        }
      });
      socket.on('disconnect', () => reject(new Error('the connection closed')));
    });
    offered.catch(() => {});
    socket.on('news', (news, answer) =>
      this.#hear(this, news).then(
        (result) => answer({ ok: true, ...result }),
        (error) => answer(failure(error)),
      ),
    );
    socket.on('disconnect', () => {
      [this.offer, this.problem] = [null, 'The connection was lost.'];
      this.emit('lost');
    });
    const startMs = performance.now();
    await connected(socket);
    // Connecting takes about four round trips.
    this.roundTripSeconds = (performance.now() - startMs) / 4000;
    await offered;
    this.emit('connected');
  }

  async keepConnected(): Promise<void> {
    for (let retryMs = RETRY_MS.least; !this.#isClosed; retryMs = Math.min(RETRY_MS.most, retryMs * 2)) {
      try {
        if (!this.#socket?.connected) await this.connect();
        await new Promise((resolve) =>
          this.#socket?.connected ? this.#socket.once('disconnect', resolve) : resolve(0),
        );
        retryMs = RETRY_MS.least;
      } catch (error) {
        const isRefused = error instanceof Refusal && error.code === 'unauthorized';
        this.problem = isRefused
          ? 'It refuses our token, which its owner may have revoked.'
          : `Cannot reach it (${messageOf(error)}).`;
        this.emit('lost');
        if (isRefused) await delay(RETRY_MS.refused, undefined, { ref: false });
      }
      await delay(retryMs * (0.5 + Math.random()), undefined, { ref: false });
    }
  }

  take(offer: unknown): void {
    [this.offer, this.heardAt, this.problem] = [parse(domainOfferSchema, offer, 'Its offer'), Date.now(), null];
    this.emit('offered');
  }

  /** A peer that does not answer is a Refusal with the code `unavailable`. */
  async ask<Answer = object>(event: keyof HomeToPeer, message: unknown, answerMs = ANSWER_MS): Promise<Answer> {
    const socket = this.#socket;
    const reply: Reply<Answer> | undefined = socket?.connected
      ? await socket
          .timeout(answerMs)
          .emitWithAck(event, message)
          .catch(() => undefined)
      : undefined;
    if (reply?.ok) return reply;
    if (typeof reply?.error?.message !== 'string')
      throw new Refusal('unavailable', `${this.peer.name} is out of touch.`);
    const codes: RefusalCode[] = [
      'bad-input',
      'forbidden',
      'not-found',
      'conflict',
      'too-large',
      'too-many',
      'timeout',
    ];
    const code = codes.find((known) => known === reply.error.code) ?? 'unavailable';
    throw new Refusal(code, reply.error.message.slice(0, LIMITS.textLength));
  }

  close(): void {
    this.#isClosed = true;
    this.removeAllListeners();
    this.#socket?.disconnect();
  }
}
