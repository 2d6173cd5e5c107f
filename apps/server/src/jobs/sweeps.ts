// Reads a sweep from its runs.
import { summariseSweep } from '@scansion/analysis';
import { type Account, type JobSummary, Refusal, type Sweep } from '@scansion/protocol';
import { readSweepRuns } from '../store/read-jobs.ts';
import type { Reader } from '../store/transaction.ts';
import type { Catalogue } from './catalogue.ts';

/** Each account takes a read of its whole job. */
const ACCOUNTS = { shown: 64, remembered: 2000 };

export async function demandSweepRuns(reader: Reader, id: string): Promise<JobSummary[]> {
  const runs = await readSweepRuns(reader, id);
  if (runs.length > 0) return runs;
  throw new Refusal('not-found', `No sweep has the id "${id.slice(0, 200)}". "scansion jobs" lists them.`);
}

export class Sweeps {
  readonly #reader: Reader;
  readonly #catalogue: Catalogue;
  /** By job. */
  readonly #accounts = new Map<string, Account>();

  constructor(reader: Reader, catalogue: Catalogue) {
    this.#reader = reader;
    this.#catalogue = catalogue;
  }

  async find(id: string): Promise<Sweep> {
    const runs = await demandSweepRuns(this.#reader, id);
    const [sweep, byId] = [summariseSweep(id, runs), new Map(runs.map((run) => [run.id, run]))];
    const fastest = sweep.settings.filter(({ gain }) => gain !== null).sort((a, b) => (b.gain ?? 0) - (a.gain ?? 0));
    for (const setting of fastest.slice(0, ACCOUNTS.shown)) {
      const distanceOf = (job: string) => {
        const run = byId.get(job);
        return run?.state === 'succeeded' ? Math.abs(run.totals.wallSeconds - (setting.medianSeconds ?? 0)) : Infinity;
      };
      setting.account = await this.#accountOf(setting.jobs.reduce((a, b) => (distanceOf(b) < distanceOf(a) ? b : a)));
    }
    return sweep;
  }

  async #accountOf(job: string): Promise<Account> {
    const account = this.#accounts.get(job) ?? (await this.#catalogue.find(job)).job.account;
    if (this.#accounts.size >= ACCOUNTS.remembered) this.#accounts.clear();
    this.#accounts.set(job, account);
    return account;
  }
}
