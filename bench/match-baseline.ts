// The matchmaker's policy, written the plain way: every waiting job against every host, with no index and no
// explanation.
import type { Host } from '@scansion/protocol';
import { compileRequirement, type HostExpression } from '../packages/pool/src/match/expressions.ts';
import { byRoom } from '../packages/pool/src/match/holds.ts';
import type { Waiting } from '../packages/pool/src/match/index.ts';
import { type Offer, offerOf } from '../packages/pool/src/match/offer.ts';
import type { Ask, Moment } from '../packages/pool/src/match/resources/resource.ts';
import { asksOf, hasRoom } from '../packages/pool/src/match/room.ts';

export class PlainScan {
  readonly #offers = new Map<string, Offer>();
  readonly #queue = new Map<string, { job: Waiting; asks: Ask[]; requirements: HostExpression[] }>();

  setHost(host: Host): void {
    this.#offers.set(host.name, offerOf(host, 0, 0, this.#offers.get(host.name)));
  }

  removeHost(name: string): void {
    this.#offers.delete(name);
  }

  enqueue(job: Waiting): void {
    this.#queue.set(job.id, { job, asks: asksOf(job), requirements: job.spec.require.map(compileRequirement) });
  }

  remove(id: string): void {
    this.#queue.delete(id);
  }

  /** The first job that can start, and the hosts that could take it. */
  next(): { job: Waiting; hosts: string[] } | undefined {
    const unheld = [...this.#offers.values()].filter(({ isOpen }) => isOpen).sort(byRoom);
    for (const { job, asks, requirements } of this.#queue.values()) {
      const fits = (offer: Offer, moment: Moment) =>
        hasRoom(asks, offer[moment]) && requirements.every(({ evaluate }) => evaluate(offer.values[moment]) === true);
      const hosts = unheld.filter((offer) => fits(offer, 'now')).map(({ host }) => host.name);
      if (hosts.length > 0) return { job, hosts };
      const held = unheld.findIndex((offer) => fits(offer, 'emptied'));
      if (held >= 0) unheld.splice(held, 1);
    }
    return undefined;
  }
}
