// Adds to a job each finding's fix, and what its reruns have gained.
import { judgeRerun, type Policy, withFixes } from '@scansion/analysis';
import { jobKeyOf } from '@scansion/pool/needs';
import type { Job } from '@scansion/protocol';
import { readReruns } from '../store/read-namesakes.ts';
import type { Reader } from '../store/transaction.ts';
import type { Ledger } from './ledger.ts';

const MOST_NAMES = 1000;

export class Fixes {
  readonly #reader: Reader;
  readonly #policy: Policy;
  /** By name, until a job of that name comes, goes or changes its state. */
  readonly #reruns = new Map<string, ReturnType<typeof readReruns>>();

  constructor(reader: Reader, ledger: Ledger, policy: Policy) {
    this.#reader = reader;
    this.#policy = policy;
    ledger.on('changed', ({ moved, name }) => moved && this.#reruns.delete(name));
  }

  findingsOf(job: Job): Job['findings'] {
    return withFixes(job, this.#policy.rules);
  }

  async rerunsOf(job: Job): Promise<Job['reruns']> {
    const reading = this.#reruns.get(job.name) ?? readReruns(this.#reader, job.name);
    if (this.#reruns.size >= MOST_NAMES) this.#reruns.clear();
    this.#reruns.set(job.name, reading);
    reading.catch(() => this.#reruns.delete(job.name));
    const own = (await reading).filter(({ key, after }) => after.id === job.id || key === jobKeyOf(job));
    return own.map(({ before, after }) => judgeRerun(before, after));
  }
}
