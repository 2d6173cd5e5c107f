// What the reader writes, a line of JSON each time. Null is what the driver does not tell.
import type { Throttle } from '@scansion/protocol';

export interface CardProcess {
  /** In the host's pid namespace or in ours, by the driver's version. */
  pid: number;
  memoryBytes: number | null;
  isCompute: boolean;
}

/** A card, or one instance of a card under MIG. */
export interface CardReading {
  uuid: string;
  /** Its card's place among those that we may open, in the order of the PCI bus. */
  index: number;
  model: string;
  isInstance: boolean;
  /** The share of the time in which any kernel ran. */
  busy: number | null;
  memoryBytes: number | null;
  usedBytes: number | null;
  watts: number | null;
  limitWatts: number | null;
  throttle: Throttle | null;
  processes: CardProcess[] | null;
  /** Each process that lately ran kernels, with its part of `busy`. */
  shares: [pid: number, share: number][] | null;
}

export type ReaderLine = { cards: CardReading[] } | { problem: string };
