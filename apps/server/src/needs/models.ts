import { type Described, predictNeeds, usageOf } from '@scansion/pool/needs';
import { allocationOf, type JobNeeds, type Needs } from '@scansion/protocol';
import type { Ledger } from '../jobs/ledger.ts';
import type { Snapshot } from '../jobs/snapshot.ts';
import type { Database } from '../store/database.ts';
import { describedOf, History, storedKeysOf } from './history.ts';

/** What earlier runs say about a job. */
export class JobModels {
  readonly #history: History;

  /** It answers at once, and catches up on older jobs in the background. */
  constructor(database: Database, ledger: Ledger) {
    this.#history = new History(database, ledger);
  }

  /** From the runs that started before `beforeAt`, or from all. */
  async predict(run: Described, beforeAt?: number): Promise<Needs | null> {
    const keys = storedKeysOf(run);
    return predictNeeds(keys, run.inputs?.bytes ?? null, await this.#history.similarTo(keys, beforeAt));
  }

  async describe(snapshot: Snapshot): Promise<JobNeeds> {
    const { head, job } = snapshot;
    const { submission } = job;
    const run = describedOf(snapshot);
    const allotted = job.slurm && allocationOf(job.slurm);
    const { cores, memoryBytes } = submission?.spec ?? {
      cores: allotted?.cpus || null,
      memoryBytes: allotted?.memoryBytes ?? null,
    };
    return {
      predicted: submission ? submission.predicted : await this.predict(run, head.startedAt),
      next: await this.predict(run),
      requested: { cores, memoryBytes },
      used: usageOf(job),
      warnings: submission?.warnings ?? [],
    };
  }

  /** Once every job whose end has been announced is learned from. */
  settled(): Promise<void> {
    return this.#history.settled();
  }

  /** Once those that a crash left out are learned from too. */
  caughtUp(): Promise<void> {
    return this.#history.caughtUp();
  }

  close(): Promise<void> {
    return this.#history.close();
  }
}
