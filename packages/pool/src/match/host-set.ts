import { LIMITS } from '@scansion/protocol';

/** A bit for each host's slot, so that a job is checked against 32 hosts in one step. */
export class HostSet {
  readonly #words = new Int32Array(Math.ceil(LIMITS.hosts / 32));

  has(slot: number): boolean {
    return ((this.#words[slot >> 5] ?? 0) & (1 << slot)) !== 0;
  }

  /** Returns whether that changed anything. */
  set(slot: number, isIn: boolean): boolean {
    if (this.has(slot) === isIn) return false;
    this.#words[slot >> 5] = (this.#words[slot >> 5] ?? 0) ^ (1 << slot);
    return true;
  }

  /** Whether the two share a host. No slot from `slotCount` up is in use. */
  meets(other: HostSet, slotCount: number): boolean {
    const ours = this.#words;
    const theirs = other.#words;
    for (let index = (slotCount - 1) >> 5; index >= 0; index--) {
      if (((ours[index] ?? 0) & (theirs[index] ?? 0)) !== 0) return true;
    }
    return false;
  }
}
