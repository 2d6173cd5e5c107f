// Which hosts each waiting job could take, kept up to date as hosts change. Jobs share the conditions that they have in
// common, and a condition goes with its last job, so memory is bounded by the queue.
import { learnedConditionsOf } from './cards.ts';
import { ClosedDirectories } from './directories.ts';
import { compileRequirement, type HostExpression } from './expressions.ts';
import { FitTable } from './fit-table.ts';
import { bitOf, HostSet, wordOf } from './host-set.ts';
import type { Offer } from './offer.ts';
import { conditionsOf } from './reserved.ts';
import type { Ask, Moment } from './resources/resource.ts';
import { asksOf } from './room.ts';
import type { Waiting } from './waiting.ts';

/** One `&&` part of a requirement, with the hosts that meet it at each moment. */
interface Condition extends Record<Moment, HostSet> {
  source: string;
  expression: HostExpression;
  users: number;
}

/** A job, with all that it asks of a host. */
export interface Demand {
  job: Waiting;
  position: number;
  row: number;
  conditions: Condition[];
  asks: Ask[];
  /** What a later job is told of a host that this one holds. */
  heldReason: string;
}

function check({ expression, now, emptied }: Condition, { slot, values }: Offer): boolean {
  const holds = expression.evaluate(values.now) === true;
  const isSame = expression.variables.every(({ name }) => values.now[name] === values.emptied[name]);
  const willHold = isSame ? holds : expression.evaluate(values.emptied) === true;
  const changed = now.set(slot, holds);
  return emptied.set(slot, willHold) || changed;
}

export class Demands {
  readonly directories = new ClosedDirectories();
  readonly #fits = new FitTable();
  readonly #conditions = new Map<string, Condition>();
  /** By variable, the conditions that read it. */
  readonly #readers = new Map<string, Set<Condition>>();

  /** Each call is to be paired with a `release`. */
  acquire(job: Waiting, position: number, offers: Offer[]): Demand {
    const { id, spec } = job;
    const parts = [...conditionsOf(spec.require), ...learnedConditionsOf(job)];
    const conditions = parts.map((part) => this.#acquireCondition(part, offers));
    const asks = asksOf(job);
    const needs = asks.flatMap(({ amount, text }) => (amount > 0 ? text : [])).join(' and ');
    const heldReason = `It is held for the earlier job ${spec.name} (${id}), which needs ${needs}.`;
    const row = this.#fits.add(asks, offers);
    return { job, position, row, conditions, asks, heldReason };
  }

  release({ row, conditions }: Demand): void {
    this.#fits.delete(row);
    for (const condition of conditions) {
      if (--condition.users > 0) continue;
      this.#conditions.delete(condition.source);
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

  /** Checks a host against every job's size. Returns whether an answer changed. */
  refit(offer: Offer): boolean {
    return this.#fits.refit(offer);
  }

  /** Whether one of these hosts would do for the job. Only the listed words of the set are looked at. */
  hasHost({ job, row, conditions }: Demand, moment: Moment, hosts: HostSet, words: number[]): boolean {
    const isNow = moment === 'now';
    const columns = isNow ? this.#fits.columns.now : this.#fits.columns.emptied;
    const closed = this.directories.get(job.directory)?.hosts;
    for (const word of words) {
      let bits = (columns[word]?.[row] ?? 0) & (hosts.words[word] ?? 0);
      if (bits === 0) continue;
      if (closed) bits &= ~(closed.words[word] ?? 0);
      for (const condition of conditions) bits &= (isNow ? condition.now : condition.emptied).words[word] ?? 0;
      if (bits !== 0) return true;
    }
    return false;
  }

  /** Whether this host would do for the job, once the pool's jobs on it have ended. */
  willDo({ job, row, conditions }: Demand, slot: number): boolean {
    if (this.directories.get(job.directory)?.hosts.has(slot)) return false;
    const fits = ((this.#fits.columns.emptied[wordOf(slot)]?.[row] ?? 0) & bitOf(slot)) !== 0;
    return fits && conditions.every(({ emptied }) => emptied.has(slot));
  }

  #acquireCondition(source: string, offers: Offer[]): Condition {
    let condition = this.#conditions.get(source);
    if (!condition) {
      const expression = compileRequirement(source);
      condition = { source, expression, users: 0, now: new HostSet(), emptied: new HostSet() };
      for (const offer of offers) check(condition, offer);
      for (const { name } of expression.variables) {
        this.#readers.set(name, (this.#readers.get(name) ?? new Set()).add(condition));
      }
      this.#conditions.set(source, condition);
    }
    condition.users++;
    return condition;
  }
}
