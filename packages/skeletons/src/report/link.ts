// The one TDP connection of this thread. Whatever the other end does, it never throws and never holds the program open.
import { connect, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { TdpRequest } from '@scansion/protocol';
import { realm } from '../threads/realm.js';
import type { Dial } from './dial.ts';

const SUBSCRIPTION_ID = 1;
const UNSENT_BYTES = 1024 * 1024;
const STALL_CHECK_MS = 500;
/** More than one, since the first check may only show that this thread was too busy to write. */
const STALL_CHECKS = 4;

const turn = (dial: Dial, value: number) => dial.request(Math.min(dial.max, Math.max(dial.min, Math.round(value))));

class Link {
  readonly #socket: Socket;
  /** Each with the state that was last sent, and while it is on trial, the value to go back to. */
  readonly #offers = new Map<string, { dial: Dial; sent?: string; fallback?: number | undefined }>();
  #replayed = false;
  #stalledChecks = 0;

  constructor(path: string) {
    this.#socket = connect({ path }).unref();
    this.#socket.on('error', () => this.#socket.destroy());
    createInterface({ input: this.#socket })
      .on('line', (line) => this.#receive(line))
      .on('error', () => this.#socket.destroy());
    // A write that waits keeps Node alive, even on a socket that does not.
    const watchdog = setInterval(() => {
      if (this.#socket.writableLength > 0 && ++this.#stalledChecks >= STALL_CHECKS) this.#socket.destroy();
    }, STALL_CHECK_MS).unref();
    const withdrawAll = () => {
      for (const { dial } of this.#offers.values()) this.withdraw(dial);
    };
    process.on('exit', withdrawAll);
    this.#socket.on('close', () => {
      clearInterval(watchdog);
      process.off('exit', withdrawAll);
      // Nobody is left to judge a change that was on trial.
      for (const { dial, fallback } of this.#offers.values()) if (fallback !== undefined) turn(dial, fallback);
    });
    this.send({ op: 'init', tool: 'skeletons' });
    this.send({ op: 'subscribe', name: 'fallbacks' });
    this.send({ op: 'subscribe', name: 'request.*', id: SUBSCRIPTION_ID });
  }

  send(request: TdpRequest & { id?: number }): void {
    if (!this.#socket.writable || this.#socket.writableLength > UNSENT_BYTES) return;
    this.#socket.write(`${JSON.stringify(request)}\n`, () => {
      this.#stalledChecks = 0;
    });
  }

  put(name: string, value: unknown): void {
    this.send({ op: 'put', name, value });
  }

  offer(dial: Dial): void {
    this.#offers.set(dial.name, { dial });
    this.refreshKnobs();
  }

  withdraw(dial: Dial): void {
    if (this.#offers.get(dial.name)?.dial !== dial) return;
    this.#offers.delete(dial.name);
    this.#putKnob(dial, false);
  }

  /** Puts the knobs that have changed. */
  refreshKnobs(): void {
    for (const offer of this.#offers.values()) {
      const state = `${offer.dial.value()} ${offer.dial.requested()}`;
      if (state !== offer.sent) this.#putKnob(offer.dial, true);
      offer.sent = state;
    }
  }

  #putKnob({ name, value, requested, min, max }: Dial, available: boolean): void {
    this.put(`knob.${name}`, { value: value(), requested: requested(), min, max, available });
  }

  #receive(line: string): void {
    let message: { id?: unknown; name?: unknown; value?: unknown };
    try {
      message = Object(JSON.parse(line));
    } catch {
      return;
    }
    const { id, name, value } = message;
    // What comes before the subscription's answer was asked of an earlier program.
    if (id === SUBSCRIPTION_ID) this.#replayed = true;
    if (this.#replayed && name === 'fallbacks') {
      for (const [knob, offer] of this.#offers) {
        const fallback: unknown = Object(value)[knob];
        offer.fallback = typeof fallback === 'number' ? fallback : undefined;
      }
    }
    if (!this.#replayed || typeof name !== 'string' || typeof value !== 'number') return;
    const dial = name.startsWith('request.') && this.#offers.get(name.slice('request.'.length))?.dial;
    if (!dial) return;
    turn(dial, value);
    this.refreshKnobs();
  }
}

export type { Link };

let current: { path: string; link: Link } | undefined;

/** Undefined outside Scansion, and on a skeleton's threads, whose master reports for them. */
export function theLink(): Link | undefined {
  const path = process.env.SCANSION_TDP;
  if (!path || realm.inWorker) return undefined;
  if (current?.path !== path) current = { path, link: new Link(path) };
  return current.link;
}
