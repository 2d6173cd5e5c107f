import type { MetricValues, Pattern, RankRow } from '@scansion/protocol';
import type { WatchedProcess } from '../monitor/tree.ts';
import type { MpiSetup } from './setup.ts';

export interface RankSample {
  /** By focus: each rank, and each call. */
  values: [string, MetricValues][];
  /** For the job's own focus. */
  job: MetricValues;
  /** The share of the sample that each measured rank's process spent inside MPI. */
  inMpi: Map<WatchedProcess, number>;
}

export class RankWatch {
  /** Defined while ranks are running. */
  pattern: Pattern | undefined;
  rows: RankRow[] = [];
  /** Why ranks are not measured, and what to do about it. */
  unavailable: string[] = [];

  constructor(_setup: MpiSetup | undefined) {}

  look(_processes: WatchedProcess[]): void {}

  take(_seconds: number): RankSample {
    return { values: [], job: {}, inMpi: new Map() };
  }
}
