// The job's cards over its whole run, and the metrics of each sample. It does no I/O.
import { type CardReading, cardsNamed, type Grant, type Owner } from '@scansion/gpu';
import {
  GPU_CLASSES,
  type GpuCard,
  heldSecondsOf,
  LIMITS,
  MATTERING_SHARE,
  type MetricValues,
} from '@scansion/protocol';
import { sum } from '../sum.ts';
import { type Split, splitCard, UNKNOWN } from './split.ts';

/** Opening a card keeps it busy for a moment, which is no use of it. */
const USE = { seconds: 0.25, samples: 3, leastShare: 0.005 };

interface Held {
  row: GpuCard;
  /** Undefined once the job has let go of it. */
  split: Split | undefined;
  busySamples: number;
  /** The time in which something ran on it that may have been for the job. */
  doubtfulSeconds: number;
}

const blankRow = ({ uuid, index, model, isInstance, memoryBytes, limitWatts }: CardReading): GpuCard => ({
  ...{ uuid, index, model, isInstance, memoryBytes, limitWatts },
  seconds: { busy: 0, idle: 0, shared: 0, unknown: 0 },
  ...{ peakMemoryBytes: null, joules: 0, meteredSeconds: 0, throttledSeconds: 0, throttle: null, latest: null },
});

const wasUsed = ({ row, busySamples }: Held) => row.seconds.busy >= USE.seconds || busySamples >= USE.samples;
const isUnused = (held: Held) =>
  !wasUsed(held) &&
  held.doubtfulSeconds < MATTERING_SHARE * heldSecondsOf(held.row) &&
  held.split?.shares.unknown === 0;

export class JobCards {
  readonly #held = new Map<string, Held>();

  get rows(): GpuCard[] {
    return [...this.#held.values()].map(({ row }) => structuredClone(row));
  }

  /** With no `cards`, the driver has not answered. */
  add(cards: CardReading[] | undefined, grant: Grant, ownerOf: (pid: number) => Owner, seconds: number): void {
    const given = cardsNamed(grant.names, cards ?? []);
    const splits = new Map(
      cards?.map((card) => [card, splitCard(card, ownerOf, grant.isReserved && given.includes(card))]),
    );
    const opened = [...splits].flatMap(([card, { isOpen }]) => (isOpen ? card : []));
    // Where models differ, CUDA numbers the fastest first, so a card that the job opens may be one that was named.
    const isNumberedOtherwise = new Set(cards?.map(({ model }) => model)).size > 1;
    const strays = isNumberedOtherwise ? opened.filter((card) => !given.includes(card)).length : 0;
    const mistaken = given.filter((card) => !opened.includes(card)).slice(0, strays);
    for (const { uuid } of mistaken) this.#held.delete(uuid);

    for (const held of cards ? [] : this.#held.values()) {
      if (held.split) this.#count(held, { ...held.split, shares: UNKNOWN, memoryBytes: null }, undefined, seconds);
    }
    for (const [card, split] of splits) {
      const mayBeOpen = card.processes === null && this.#held.get(card.uuid)?.split !== undefined;
      const isOurs = split.isOpen || mayBeOpen || (given.includes(card) && !mistaken.includes(card));
      const isNew = isOurs && !this.#held.has(card.uuid) && this.#held.size < LIMITS.gpus;
      if (isNew) this.#held.set(card.uuid, { row: blankRow(card), split, busySamples: 0, doubtfulSeconds: 0 });
      const held = this.#held.get(card.uuid);
      if (held && isOurs) this.#count(held, split, card, seconds);
      else if (held) [held.split, held.row.latest] = [undefined, null];
    }
  }

  /** The latest sample's: for the job, and for the card that does most of the work. Empty while it has no card. */
  get values(): { job: MetricValues; busiest?: { index: number; share: number } } {
    const held = [...this.#held.values()].filter((each): each is Held & { split: Split } => each.split !== undefined);
    if (held.length === 0) return { job: this.#held.size > 0 ? { 'gpu.cards': 0 } : {} };
    const working = held.filter((each) => wasUsed(each) && each.split.shares.unknown === 0);
    const busy = sum(working, ({ split }) => split.shares.busy);
    const [first] = working.toSorted((a, b) => a.split.shares.idle - b.split.shares.idle);
    const starved = sum(working, ({ split }) => split.shares.idle);
    const total = (read: (each: (typeof held)[number]) => number | null | undefined) =>
      held.every((each) => typeof read(each) === 'number') ? sum(held, (each) => read(each) ?? 0) : undefined;
    const job = {
      'gpu.cards': held.length,
      ...Object.fromEntries(
        GPU_CLASSES.map((name) => [`gpu.${name}Cards`, sum(held, ({ split }) => split.shares[name])]),
      ),
      'gpu.unusedCards': held.filter(isUnused).length,
      'gpu.unusedSeconds': Math.max(0, ...held.filter(isUnused).map(({ row }) => heldSecondsOf(row))),
      'gpu.openedCards': held.filter(({ split }) => split.isOpen).length,
      'gpu.workingCards': working.length,
      'gpu.starvedCards': starved,
      'gpu.unevenCards': starved - working.length * (first?.split.shares.idle ?? 0),
      'gpu.leastBusyShare': first && Math.min(...working.map(({ split }) => split.shares.busy)),
      'gpu.throttledCards': held.filter(({ row }) => row.latest?.throttle).length,
      'gpu.memoryBytes': total(({ split }) => split.memoryBytes),
      'gpu.watts': total(({ row }) => row.latest?.watts),
    };
    return {
      job: Object.fromEntries(Object.entries(job).filter(([, value]) => value !== undefined)),
      ...(first &&
        working.length > 1 && { busiest: { index: first.row.index, share: first.split.shares.busy / (busy || 1) } }),
    };
  }

  #count(held: Held, split: Split, card: CardReading | undefined, seconds: number): void {
    const { row } = held;
    const { shares, memoryBytes, isAlone } = split;
    const watts = (isAlone && card?.watts) || null;
    const throttle = (shares.busy > 0 && card?.throttle) || null;
    held.split = split;
    if (shares.busy >= USE.leastShare) held.busySamples++;
    if (shares.shared > 0 || (shares.unknown > 0 && card?.busy !== 0)) held.doubtfulSeconds += seconds;
    for (const name of GPU_CLASSES) row.seconds[name] += shares[name] * seconds;
    if (memoryBytes !== null) row.peakMemoryBytes = Math.max(row.peakMemoryBytes ?? 0, memoryBytes);
    if (watts) [row.joules, row.meteredSeconds] = [row.joules + watts * seconds, row.meteredSeconds + seconds];
    if (throttle) [row.throttle, row.throttledSeconds] = [throttle, row.throttledSeconds + seconds];
    row.latest = { busy: shares.unknown > 0 ? null : shares.busy, memoryBytes, watts, throttle };
  }
}
