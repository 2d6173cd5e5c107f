// One pass down the queue. A job that cannot start, but could once the pool's jobs on some host have ended, holds that
// host against the jobs behind it. It holds the one with the most room. That room can only grow while it is held, so
// the job moves its hold only to a host that is nearer still, and starts in the end.
import type { Demand, Demands } from './demands.ts';
import { HostSet, wordOf } from './host-set.ts';
import { byName, type Offer } from './offer.ts';

const unreservedBytesOf = ({ size, reserved }: Offer) => Math.max(0, size.memoryBytes - reserved.memoryBytes);

/** Of two hosts with the same room, the one with fewer jobs to wait for comes first. */
export function byRoom(a: Offer, b: Offer): number {
  return (
    b.now.cores - a.now.cores || unreservedBytesOf(b) - unreservedBytesOf(a) || a.now.jobs - b.now.jobs || byName(a, b)
  );
}

export class Holds {
  /** By slot, the job that holds the host. */
  readonly holders: (Demand | undefined)[];
  readonly #demands: Demands;
  /** The open hosts that no job holds: their slots with the most room last, their set, and its words that are not 0. */
  readonly #slots: number[] = [];
  readonly #unheld = new HostSet();
  readonly #words: number[] = [];

  /** The offers are in the order of `byRoom`. */
  constructor(offers: Offer[], slotCount: number, demands: Demands) {
    this.holders = new Array(slotCount).fill(undefined);
    this.#demands = demands;
    for (const { slot, isOpen } of offers.toReversed()) {
      if (!isOpen) continue;
      if (this.#unheld.words[wordOf(slot)] === 0) this.#words.push(wordOf(slot));
      this.#unheld.set(slot, true);
      this.#slots.push(slot);
    }
  }

  get isEveryHostHeld(): boolean {
    return this.#slots.length === 0;
  }

  /** Gives a job its turn, and returns whether it can start. If not, it holds a host where it can. */
  takeTurn(demand: Demand): boolean {
    if (this.#demands.hasHost(demand, 'now', this.#unheld, this.#words)) return true;
    const slot = this.slotToHold(demand);
    if (slot !== undefined) this.#hold(demand, slot);
    return false;
  }

  slotToHold(demand: Demand): number | undefined {
    if (!this.#demands.hasHost(demand, 'emptied', this.#unheld, this.#words)) return undefined;
    return this.#slots.findLast((slot) => this.#demands.willDo(demand, slot));
  }

  #hold(demand: Demand, slot: number): void {
    this.holders[slot] = demand;
    this.#slots.splice(this.#slots.lastIndexOf(slot), 1);
    this.#unheld.set(slot, false);
    if (this.#unheld.words[wordOf(slot)] === 0) this.#words.splice(this.#words.indexOf(wordOf(slot)), 1);
  }
}
