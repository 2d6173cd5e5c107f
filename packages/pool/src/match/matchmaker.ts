import { type Host, LIMITS, type Match, Refusal } from '@scansion/protocol';
import { decide, type Waiting } from './decide.ts';
import { type Demand, Demands } from './demands.ts';
import { byRoom, Holds } from './holds.ts';
import { type Offer, offerOf } from './offer.ts';
import { IDLE_SECONDS, idleSecondsOf } from './variables.ts';

interface Queued {
  job: Waiting;
  position: number;
  demand: Demand;
}

function changedVariables({ values: before }: Offer, { values: after }: Offer): string[] {
  return Object.keys({ ...before.now, ...after.now }).filter(
    (name) => before.now[name] !== after.now[name] || before.emptied[name] !== after.emptied[name],
  );
}

/** All that decides, apart from requirements, which jobs a host can take and which job holds it. */
function roomKey({ isOpen, size, now, emptied }: Offer): string {
  const rooms = [now, emptied].flatMap((room) => [room.jobs, room.cores, room.unreservedBytes, room.memoryBytes]);
  return [isOpen, size.memoryBytes, Math.min(now.machineBytes, size.memoryBytes), ...rooms].join();
}

/** The hosts and the queue, and every decision about them. It has no clock. */
export class Matchmaker {
  readonly #offers = new Map<string, Offer>();
  /** The same offers in two orders. The second is sorted when it is needed, which is quick since few have moved. */
  readonly #byName: Offer[] = [];
  readonly #byRoom: Offer[] = [];
  readonly #freeSlots: number[] = [];
  readonly #queue: Queued[] = [];
  readonly #queued = new Map<string, Queued>();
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
    this.#offers.set(host.name, offer);
    this.#byRoom[before ? this.#byRoom.indexOf(before) : this.#byRoom.length] = offer;
    if (before) this.#byName[this.#byName.indexOf(before)] = offer;
    else this.#byName.splice(this.#byName.findLastIndex((other) => other.host.name < host.name) + 1, 0, offer);
    const hasFlipped = this.#demands.recheck(offer, before && changedVariables(before, offer));
    if (!before || hasFlipped || roomKey(before) !== roomKey(offer)) this.#replace(offer);
  }

  removeHost(name: string): void {
    const offer = this.#offers.get(name);
    if (!offer) return;
    this.#offers.delete(name);
    for (const offers of [this.#byName, this.#byRoom]) offers.splice(offers.indexOf(offer), 1);
    this.#freeSlots.push(offer.slot);
    this.#isStuck = false;
  }

  /** The queue is in the order of `position`, so a retry keeps its place. */
  enqueue(job: Waiting, position: number): void {
    const queued = { job, position, demand: this.#acquire(job) };
    this.remove(job.id);
    this.#queue.splice(this.#queue.findLastIndex((other) => other.position <= position) + 1, 0, queued);
    this.#queued.set(job.id, queued);
    this.#isStuck = false;
  }

  remove(id: string): void {
    const queued = this.#queued.get(id);
    if (!queued) return;
    this.#queued.delete(id);
    this.#queue.splice(this.#queue.indexOf(queued), 1);
    this.#demands.release(queued.demand);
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
    for (const { job, demand } of this.#queue) {
      if (holds.isEveryHostHeld) break;
      if (holds.canStart(demand)) return { job, match: decide({ job, demand, holds, at }, this.#byName) };
      holds.hold(job, demand);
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
      if (!holds.canStart(earlier.demand)) holds.hold(earlier.job, earlier.demand);
    }
    const demand = this.#acquire(job);
    try {
      return decide({ job, demand, holds, at }, this.#byName);
    } finally {
      this.#demands.release(demand);
    }
  }

  #acquire({ allocation, spec }: Waiting): Demand {
    return this.#demands.acquire(allocation, spec.require, this.#byName);
  }

  #newHolds(): Holds {
    return new Holds(this.#byRoom.sort(byRoom), this.#offers.size + this.#freeSlots.length);
  }

  #replace(offer: Offer): void {
    this.#demands.replace(offer);
    this.#isStuck = false;
  }

  /** Time in the idle state is the one variable that changes with no word from the host. */
  #advance(at: number): void {
    if (at === this.#at) return;
    this.#at = at;
    for (const offer of this.#byName) {
      const { now, emptied } = offer.values;
      const seconds = idleSecondsOf(offer.host, at);
      if (now[IDLE_SECONDS] === seconds) continue;
      now[IDLE_SECONDS] = emptied[IDLE_SECONDS] = seconds;
      if (this.#demands.recheck(offer, [IDLE_SECONDS])) this.#replace(offer);
    }
  }
}
