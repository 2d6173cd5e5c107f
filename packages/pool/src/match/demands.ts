// Which hosts each waiting job could take, kept up to date as hosts change. Jobs that ask for the same share one entry,
// and an entry goes with its last job, so memory is bounded by the queue.
import type { Allocation } from '@scansion/protocol';
import { compileRequirement, type HostExpression, partsOf } from './expressions.ts';
import { HostSet } from './host-set.ts';
import type { Moment, Offer } from './offer.ts';
import { hasCores, hasMemory } from './room.ts';

/** The hosts that will do, at each moment. */
interface Entry extends Record<Moment, HostSet> {
  key: string;
  users: number;
}

/** One `&&` part of a requirement. */
export interface Condition extends Entry {
  expression: HostExpression;
}

/** All that a job asks of a host. */
export interface Demand extends Entry {
  allocation: Allocation;
  conditions: Condition[];
}

function check({ expression, now, emptied }: Condition, { slot, values }: Offer): boolean {
  const holds = expression.evaluate(values.now) === true;
  const isSame = expression.variables.every(({ name }) => values.now[name] === values.emptied[name]);
  const willHold = isSame ? holds : expression.evaluate(values.emptied) === true;
  const changed = now.set(slot, holds);
  return emptied.set(slot, willHold) || changed;
}

function place({ allocation, conditions, now, emptied }: Demand, offer: Offer): void {
  const { slot, isOpen } = offer;
  let fits = isOpen && hasCores(allocation, offer, offer.now) && hasMemory(allocation, offer, offer.now);
  let willFit = isOpen && hasCores(allocation, offer, offer.emptied) && hasMemory(allocation, offer, offer.emptied);
  for (const condition of conditions) {
    fits &&= condition.now.has(slot);
    willFit &&= condition.emptied.has(slot);
  }
  now.set(slot, fits);
  emptied.set(slot, willFit);
}

export class Demands {
  readonly #demands = new Map<string, Demand>();
  readonly #conditions = new Map<string, Condition>();
  /** By variable, the conditions that read it. */
  readonly #readers = new Map<string, Set<Condition>>();

  /** Each call is to be paired with a `release`. */
  acquire(allocation: Allocation, require: string[], offers: Offer[]): Demand {
    const { cores, coresFrom, memoryBytes, memoryFrom } = allocation;
    const key = JSON.stringify([cores, coresFrom, memoryBytes, memoryFrom, require]);
    let demand = this.#demands.get(key);
    if (!demand) {
      const conditions = partsOf(require).map((source) => this.#acquireCondition(source, offers));
      const own = { cores, coresFrom, memoryBytes, memoryFrom };
      demand = { key, users: 0, now: new HostSet(), emptied: new HostSet(), allocation: own, conditions };
      for (const offer of offers) place(demand, offer);
      this.#demands.set(key, demand);
    }
    demand.users++;
    return demand;
  }

  release(demand: Demand): void {
    if (--demand.users > 0) return;
    this.#demands.delete(demand.key);
    for (const condition of demand.conditions) {
      if (--condition.users > 0) continue;
      this.#conditions.delete(condition.key);
      for (const { name } of condition.expression.variables) {
        const readers = this.#readers.get(name);
        readers?.delete(condition);
        if (readers?.size === 0) this.#readers.delete(name);
      }
    }
  }

  /** Checks a host against the conditions that read these variables, or all. Returns whether an answer changed. */
  recheck(offer: Offer, variables?: string[]): boolean {
    const groups = variables ? variables.map((name) => this.#readers.get(name) ?? []) : [this.#conditions.values()];
    let changed = false;
    for (const group of groups) for (const condition of group) changed = check(condition, offer) || changed;
    return changed;
  }

  /** Works out again which jobs a host could take. */
  replace(offer: Offer): void {
    for (const demand of this.#demands.values()) place(demand, offer);
  }

  #acquireCondition(key: string, offers: Offer[]): Condition {
    let condition = this.#conditions.get(key);
    if (!condition) {
      condition = { key, users: 0, now: new HostSet(), emptied: new HostSet(), expression: compileRequirement(key) };
      for (const offer of offers) check(condition, offer);
      for (const { name } of condition.expression.variables) {
        this.#readers.set(name, (this.#readers.get(name) ?? new Set()).add(condition));
      }
      this.#conditions.set(key, condition);
    }
    condition.users++;
    return condition;
  }
}
