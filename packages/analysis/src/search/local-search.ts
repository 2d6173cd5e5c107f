// The search alone, for a starter that records with no server to tell it what to measure more finely.
import type { Command, Frame, JobIdentity, Status } from '@scansion/protocol';
import { History } from '../history.ts';
import { advanceSearch, blankSearch, noteMeasuring, ordersOf } from './search.ts';

export class LocalSearch {
  readonly #identity: Pick<JobIdentity, 'starter' | 'host'>;
  readonly #history = new History(() => 0);
  #status: Partial<Status> = {};
  #search = blankSearch();

  constructor(identity: Pick<JobIdentity, 'starter' | 'host'>) {
    this.#identity = identity;
  }

  /** Takes every frame, and answers with what the server would have ordered. */
  observe({ atSeconds, samples, status }: Frame): Command[] {
    const { starter, host } = this.#identity;
    this.#status = { ...this.#status, ...status };
    const { probes, profiles, paused = false } = this.#status;
    const frame = { starter, host, atSeconds, samples, probes, profiles, paused, pattern: null, knobs: [] };
    this.#search = noteMeasuring(this.#search, frame);
    if (!this.#history.add(frame)) return [];
    this.#search = advanceSearch(this.#search, this.#history, frame);
    return ordersOf(this.#search, starter);
  }
}
