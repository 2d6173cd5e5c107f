import { EventEmitter } from 'node:events';
import type { Command } from '@scansion/protocol';

/** The way to a live starter. */
export interface Link {
  job: string;
  starter: string;
  /** The time now on the starter's own clock. */
  ageSeconds(): number;
  /** Resolves once the starter has carried the command out. Rejects with a Refusal. */
  send(command: Command): Promise<void>;
  /** Makes the starter dial again, and so give up the changes that are on trial. */
  drop?(): void;
}

/** Which starters are connected now. */
export class Links extends EventEmitter<{ changed: [job: string] }> {
  readonly #byStarter = new Map<string, Link>();

  get(job: string, starter: string): Link | undefined {
    return this.#byStarter.get(`${job}/${starter}`);
  }

  add(link: Link): void {
    this.#byStarter.set(`${link.job}/${link.starter}`, link);
    this.emit('changed', link.job);
  }

  remove(link: Link): void {
    // A starter often reconnects before its old connection is seen to be dead.
    if (this.get(link.job, link.starter) !== link) return;
    this.#byStarter.delete(`${link.job}/${link.starter}`);
    this.emit('changed', link.job);
  }
}
