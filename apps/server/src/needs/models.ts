import type { Inputs, JobNeeds, Needs } from '@scansion/protocol';
import type { Ledger } from '../jobs/ledger.ts';
import type { Snapshot } from '../jobs/snapshot.ts';
import type { Database } from '../store/database.ts';

export interface NewRun {
  name: string;
  command: string[];
  directory: string | null;
  inputs: Inputs | undefined;
}

/** What earlier runs say about a job. */
export class JobModels {
  static async load(_database: Database, _ledger: Ledger): Promise<JobModels> {
    return new JobModels();
  }

  async predict(_run: NewRun): Promise<Needs | null> {
    return null;
  }

  async describe(_snapshot: Snapshot): Promise<JobNeeds> {
    return { predicted: null, next: null, requested: { cores: null, memoryBytes: null }, used: null, warnings: [] };
  }

  async close(): Promise<void> {}
}
