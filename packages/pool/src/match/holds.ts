// One pass down the queue. A job that cannot start, but could once the pool's jobs on some host have ended, holds that
// host against the jobs behind it. It holds the one with the most room. That room can only grow while it is held, so the
// job moves its hold only to a host that is nearer still, and starts in the end.
import type { Waiting } from './decide.ts';
import type { Demand } from './demands.ts';
import { HostSet } from './host-set.ts';
import type { Offer } from './offer.ts';

/** Of two hosts with the same room, the one with fewer jobs to wait for comes first. */
export function byRoom({ now: a, host: first }: Offer, { now: b, host: second }: Offer): number {
  const order = b.cores - a.cores || b.unreservedBytes - a.unreservedBytes || a.jobs - b.jobs;
  return order || (first.name < second.name ? -1 : 1);
}

export class Holds {
  /** By slot, the job that holds the host. */
  readonly holders: (Waiting | undefined)[];
  readonly #unheld: Offer[];
  readonly #unheldSet = new HostSet();

  /** The offers are in the order of `byRoom`. */
  constructor(offers: Offer[], slotCount: number) {
    this.holders = new Array(slotCount).fill(undefined);
    this.#unheld = offers.filter(({ isOpen }) => isOpen);
    for (const { slot } of this.#unheld) this.#unheldSet.set(slot, true);
  }

  get isEveryHostHeld(): boolean {
    return this.#unheld.length === 0;
  }

  canStart(demand: Demand): boolean {
    return demand.now.meets(this.#unheldSet, this.holders.length);
  }

  hostToHold({ emptied }: Demand): Offer | undefined {
    if (!emptied.meets(this.#unheldSet, this.holders.length)) return undefined;
    return this.#unheld.find(({ slot }) => emptied.has(slot));
  }

  hold(job: Waiting, demand: Demand): void {
    const offer = this.hostToHold(demand);
    if (!offer) return;
    this.#unheld.splice(this.#unheld.indexOf(offer), 1);
    this.#unheldSet.set(offer.slot, false);
    this.holders[offer.slot] = job;
  }
}
