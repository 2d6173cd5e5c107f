// What each caller may ask of the server. A caller is a token or, until it shows a good one, an address.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { type Identity, LIMITS, Refusal } from '@scansion/protocol';
import { Allowance } from './allowance.ts';

/** Callers that owe nothing are forgotten, each time that this many new ones have come. */
const NEW_CALLERS_PER_SWEEP = 1000;

export class RateLimits {
  readonly #callers = new Map<string, { allowance: Allowance; underWay: number }>();
  #newCallers = 0;

  /** Answers with the reason to turn a request away, if there is one. It is under way until `response` closes. */
  checkRequest(holder: Identity | undefined, request: IncomingMessage, response?: ServerResponse): Refusal | undefined {
    const who = holder ? `The token "${holder.name}"` : `Without a token, ${request.socket.remoteAddress}`;
    const caller = this.#callerOf(who);
    if (caller.underWay >= LIMITS.requestsUnderWay) {
      return new Refusal('too-many', `${who} may have ${LIMITS.requestsUnderWay} requests under way. Wait for some.`);
    }
    if (!caller.allowance.take()) {
      return new Refusal('too-many', `${who} may make ${LIMITS.requestsPerSecond} requests a second. Slow down.`);
    }
    if (!response) return undefined;
    caller.underWay++;
    // A response that waits behind another on its connection hears nothing if that closes.
    const end = () => {
      caller.underWay--;
      response.off('close', end);
      request.socket.off('close', end);
    };
    response.once('close', end);
    request.socket.setMaxListeners(0).once('close', end);
    return undefined;
  }

  #callerOf(who: string) {
    const known = this.#callers.get(who);
    if (known) return known;
    if (++this.#newCallers % NEW_CALLERS_PER_SWEEP === 0) {
      for (const [each, { allowance, underWay }] of this.#callers) {
        if (underWay === 0 && allowance.isWhole) this.#callers.delete(each);
      }
    }
    const caller = { allowance: new Allowance(LIMITS.requestsPerSecond), underWay: 0 };
    this.#callers.set(who, caller);
    return caller;
  }
}
