// The cards that the agent offers, and whether each is in use.
import { CardFeed, type CardReading, cardsNamed, hasNvml, startAsChild, VISIBLE_VARIABLE } from '@scansion/gpu';
import { LIMITS, type OfferedCard, Refusal } from '@scansion/protocol';

/** A desktop keeps a card a little busy, and takes some of its memory. */
const IN_USE = { busy: 0.2, memoryShare: 0.25 };
const NEW_WEIGHT = 0.4;
/** How far a figure may drift from what the server last heard. */
const DEAD_BAND = 0.1;

function describe(card: CardReading, before: OfferedCard | undefined): OfferedCard {
  const { uuid, index, model, memoryBytes, usedBytes, watts, processes } = card;
  const busy = card.busy === null ? null : NEW_WEIGHT * card.busy + (1 - NEW_WEIGHT) * (before?.busy ?? card.busy);
  const isInUse =
    (processes?.some(({ isCompute }) => isCompute) ?? busy === null) ||
    Math.min(busy ?? 0, card.busy ?? 0) > IN_USE.busy ||
    (usedBytes ?? 0) > IN_USE.memoryShare * (memoryBytes ?? Infinity);
  return { uuid, index, model, memoryBytes, usedBytes, watts, isInUse, busy: busy && Math.round(100 * busy) / 100 };
}

export class OfferedCards {
  /** Why the machine's cards, if it has a driver, are not offered. */
  problem: string | undefined;
  #feed: CardFeed | undefined;
  #cards: OfferedCard[] = [];
  #heard: OfferedCard[] = [];

  /** `list` is the value of `--gpus`. CUDA takes only one MIG instance at a time, so none is offered. */
  static async find(list = process.env[VISIBLE_VARIABLE], isAsked = false): Promise<OfferedCards> {
    const offered = new OfferedCards();
    if (list?.toLowerCase() === 'none') return offered;
    const feed = hasNvml() ? new CardFeed(startAsChild) : undefined;
    await feed?.started;
    const all = feed?.take()?.filter(({ isInstance }) => !isInstance) ?? [];
    const names = list?.split(',').map((name) => name.trim());
    const cards = names ? cardsNamed(names, all) : all;
    offered.problem = feed?.problem;
    if (cards.length > 0) offered.#feed = feed;
    else feed?.close();
    if (isAsked && cards.length < new Set(names).size) {
      feed?.close();
      const choices = all.length > 0 ? `Choose from ${all.map(({ index }) => index).join(', ')}` : 'It has none';
      throw new Refusal('bad-input', `--gpus "${list}" names a card that this agent cannot offer. ${choices}.`);
    }
    offered.#cards = cards.slice(0, LIMITS.gpus).map((card) => describe(card, undefined));
    return offered;
  }

  get count(): number {
    return this.#cards.length;
  }

  /** Call it each second. Says whether the server should hear of them. */
  look(): boolean {
    const cards = this.#feed?.take();
    this.#cards = this.#cards.map((before) => {
      const card = cards?.find(({ uuid }) => uuid === before.uuid);
      return card ? describe(card, before) : { ...before, busy: null, usedBytes: null, watts: null, isInUse: true };
    });
    return this.#cards.some(({ isInUse, busy, usedBytes, memoryBytes }, at) => {
      const heard = this.#heard[at];
      const moved = Math.abs((usedBytes ?? 0) - (heard?.usedBytes ?? 0)) / (memoryBytes ?? Infinity);
      return isInUse !== heard?.isInUse || Math.max(moved, Math.abs((busy ?? 0) - (heard.busy ?? 0))) > DEAD_BAND;
    });
  }

  /** They count as heard. Undefined for a host with none. */
  takeReport(): OfferedCard[] | undefined {
    this.#heard = this.#cards;
    return this.count > 0 ? this.#cards : undefined;
  }

  close(): void {
    this.#feed?.close();
  }
}
