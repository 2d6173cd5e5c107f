import { LIMITS } from '@scansion/protocol';

export const wordOf = (slot: number) => slot >> 5;
export const bitOf = (slot: number) => 1 << (slot & 31);

/** A bit for each host's slot, so that a job is checked against 32 hosts in one step. */
export class HostSet {
  readonly words = new Int32Array(wordOf(LIMITS.hosts) + 1);

  has(slot: number): boolean {
    return ((this.words[wordOf(slot)] ?? 0) & bitOf(slot)) !== 0;
  }

  /** Returns whether that changed anything. */
  set(slot: number, isIn: boolean): boolean {
    if (this.has(slot) === isIn) return false;
    this.words[wordOf(slot)] = (this.words[wordOf(slot)] ?? 0) ^ bitOf(slot);
    return true;
  }
}
