import { type Host, LIMITS, type Match, Refusal } from '@scansion/protocol';
import { decide } from './decide.ts';
import { type Demand, Demands } from './demands.ts';
import { byRoom, Holds } from './holds.ts';
import { advanceTo, byName, type Offer, offerOf } from './offer.ts';
import { IDLE_SECONDS } from './variables.ts';
import type { Waiting } from './waiting.ts';

function changedVariables({ values: before }: Offer, { values: after }: Offer): string[] {
  return Object.keys({ ...before.now, ...after.now }).filter(
    (name) => before.now[name] !== after.now[name] || before.emptied[name] !== after.emptied[name],
  );
}

/** Puts the item after all that do not come later. */
function insert<Item>(sorted: Item[], item: Item, order: (a: Item, b: Item) => number): void {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (order(sorted[middle] as Item, item) <= 0) low = middle + 1;
    else high = middle;
  }
  sorted.splice(low, 0, item);
}

/** The hosts and the queue, and every decision about them. It has no clock. */
export class Matchmaker {
  readonly #offers = new Map<string, Offer>();
  readonly #byName: Offer[] = [];
  readonly #byRoom: Offer[] = [];
  readonly #freeSlots: number[] = [];
  readonly #queue: Demand[] = [];
  readonly #queued = new Map<string, Demand>();
  readonly #demands = new Demands();
  #at = 0;
  /** No job could start at the last look, and nothing that bears on that has changed since. */
  #isStuck = false;

  /** Adds a host, or replaces the one of this name. `host.jobs` is what is reserved on it. */
  setHost(host: Host): void {
    const before = this.#offers.get(host.name);
    if (!before && this.#offers.size >= LIMITS.hosts) {
      throw new Refusal('too-large', `A pool has at most ${LIMITS.hosts} hosts. Forget one that has gone.`);
    }
    const offer = offerOf(host, before?.slot ?? this.#freeSlots.pop() ?? this.#offers.size, this.#at, before);
    if (before) this.#unlist(before);
    this.#offers.set(host.name, offer);
    insert(this.#byName, offer, byName);
    insert(this.#byRoom, offer, byRoom);
    const hasFlipped = this.#demands.recheck(offer, before && changedVariables(before, offer));
    const fitsOthers = this.#demands.refit(offer);
    if (!before || hasFlipped || fitsOthers || before.isOpen !== offer.isOpen || byRoom(before, offer) !== 0) {
      this.#isStuck = false;
    }
  }

  /** What the host's reports have shown over time. With these, `freeOn` gives the room that decisions go by. */
  estimatesOf(name: string): Partial<Host> {
    return Object.assign({}, ...(this.#offers.get(name)?.supplies.map(({ estimates }) => estimates) ?? []));
  }

  removeHost(name: string): void {
    const offer = this.#offers.get(name);
    if (!offer) return;
    this.#offers.delete(name);
    this.#unlist(offer);
    this.#demands.directories.forgetHost(offer.slot);
    this.#freeSlots.push(offer.slot);
    this.#isStuck = false;
  }

  /** Says why a host cannot enter a directory, or with null that it can. Returns whether that changes who has it. */
  setDirectory(path: string, host: string, problem: string | null): boolean {
    const offer = this.#offers.get(host);
    const hasChanged = offer !== undefined && this.#demands.directories.set(path, offer.slot, problem);
    if (hasChanged) this.#isStuck = false;
    return hasChanged;
  }

  forgetDirectory(path: string): void {
    if (this.#demands.directories.forgetPath(path)) this.#isStuck = false;
  }

  /** The queue is in the order of `position`, so a retry keeps its place. */
  enqueue(job: Waiting, position: number): void {
    const demand = this.#demands.acquire(job, position, this.#byName);
    this.remove(job.id);
    insert(this.#queue, demand, (a, b) => a.position - b.position);
    this.#queued.set(job.id, demand);
    this.#isStuck = false;
  }

  remove(id: string): void {
    const demand = this.#queued.get(id);
    if (!demand) return;
    this.#queued.delete(id);
    this.#queue.splice(this.#queue.indexOf(demand), 1);
    this.#demands.release(demand);
    this.#isStuck = false;
  }

  get queueLength(): number {
    return this.#queue.length;
  }

  /** The first of the queue, in order. */
  head(count: number): Waiting[] {
    return this.#queue.slice(0, count).map(({ job }) => job);
  }

  /** The next job that can start now, with its match. It changes nothing: remove the job, and set its host again. */
  next(at: number): { job: Waiting; match: Match } | undefined {
    if (this.#queue.length === 0) return undefined;
    this.#advance(at);
    if (this.#isStuck) return undefined;
    const holds = this.#newHolds();
    for (const demand of this.#queue) {
      if (holds.isEveryHostHeld) break;
      if (holds.takeTurn(demand)) return { job: demand.job, match: this.#decide(demand, holds) };
    }
    this.#isStuck = true;
    return undefined;
  }

  /** Where a job would go now, or why it waits. One that is not in the queue stands at its end. */
  explain(job: Waiting, at: number): Match {
    this.#advance(at);
    const holds = this.#newHolds();
    for (const earlier of this.#queue) {
      if (earlier.job.id === job.id || holds.isEveryHostHeld) break;
      holds.takeTurn(earlier);
    }
    const demand = this.#demands.acquire(job, Number.POSITIVE_INFINITY, this.#byName);
    try {
      return this.#decide(demand, holds);
    } finally {
      this.#demands.release(demand);
    }
  }

  #decide(demand: Demand, holds: Holds): Match {
    const closed = this.#demands.directories.get(demand.job.directory);
    return decide({ demand, holds, closed, at: this.#at }, this.#byName);
  }

  #unlist(offer: Offer): void {
    for (const offers of [this.#byName, this.#byRoom]) offers.splice(offers.indexOf(offer), 1);
  }

  #newHolds(): Holds {
    return new Holds(this.#byRoom, this.#offers.size + this.#freeSlots.length, this.#demands);
  }

  /** Time in the idle state is the one variable that changes with no word from the host. */
  #advance(at: number): void {
    if (at === this.#at) return;
    this.#at = at;
    for (const offer of this.#byName) {
      if (advanceTo(offer, at) && this.#demands.recheck(offer, [IDLE_SECONDS])) this.#isStuck = false;
    }
  }
}
