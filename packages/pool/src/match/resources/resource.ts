// Something that hosts offer and jobs reserve. The matchmaker fits, holds and explains by this interface alone.
import type { Host, Resources } from '@scansion/protocol';
import type { Waiting } from '../waiting.ts';

/** A host is judged as it is now, and as it will be once the pool's jobs on it have ended. */
export type Moment = 'now' | 'emptied';

/**
 * A request is firm. A figure from the model or a default is an estimate, which shrinks to fit a smaller host by taking
 * all of it, though never below its `least`. A retry does not shrink, since the job has died with less.
 */
export const SOURCES = { request: 0, retry: 1, model: 2, default: 2 } as const;

/** What a job asks of a resource. */
export interface Ask {
  amount: number;
  source: (typeof SOURCES)[keyof typeof SOURCES];
  /** The part of an estimate that earlier runs really used, and so must be free. */
  least: number;
  /** The amount with its unit. */
  text: string;
}

export interface Free {
  amount: number;
  /** The largest ask that fits, by its source. */
  most: [request: number, retry: number, estimate: number];
}

/** What a host has of a resource. */
export interface Supply extends Record<Moment, Free> {
  /** What is free, and who has the rest, as in "1 of 4 cores free (pool jobs have 3)". */
  freeText: string;
  /** What the host's reports have shown over time, which no single one of them says. */
  estimates?: Partial<Host>;
}

export interface Resource<Own extends Supply = Supply> {
  /** Its field in a host, an allocation and a reservation. */
  key: keyof Resources;
  /** An amount with its unit. */
  format(amount: number): string;
  /** The first amount of "3 of the 4 cores", where that has no unit. */
  formatPart?(amount: number): string;
  askOf(job: Waiting): Ask;
  /** `before` is what this gave for the host's previous report. */
  supplyOf(host: Host, before?: Own): Own;
  /** How much of this host the job would need. More than the host offers means that it can never run there. */
  needed(ask: Ask, host: Host, supply: Own): number;
  /** Ends "and the job needs", in a sentence that has just said what the host `has`. */
  formatNeed(needed: number, has: number, ask: Ask): string;
}

export const fits = ({ amount, source, least }: Ask, free: Free) => amount <= free.most[source] && least <= free.amount;
