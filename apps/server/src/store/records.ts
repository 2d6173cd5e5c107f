// The JSON that the store holds. It is a permanent format: a change that old files do not satisfy needs a migration.
import type { SavedAnalysis } from '@scansion/analysis';
import type { Frame, Job, JobIdentity, Status } from '@scansion/protocol';

/** What never changes about a job. */
export interface JobHead {
  key: number;
  id: string;
  /** The name of the token that first reported it. */
  owner: string;
  startedAt: number;
}

/** What never changes about a starter. */
interface StarterHead {
  key: number;
  /** How long after the job's first starter it began. */
  offsetSeconds: number;
  identity: JobIdentity;
}

interface StarterProgress {
  lastSeq: number;
  /** The time of its latest frame, from the job's start. */
  atSeconds: number;
  status: Partial<Status>;
  end: NonNullable<Frame['end']> | null;
}

export type Starter = StarterHead & StarterProgress;

interface JobProgress {
  events: Job['events'];
  outputChars: number;
  /** Lost for want of news, which the next word from a starter undoes. */
  silent: boolean;
  seriesDropped: boolean;
}

/** The `state` column of `running_states` and `final_states`. */
export interface StoredState extends JobProgress {
  /** By starter key. */
  starters: StarterProgress[];
  analysis: SavedAnalysis;
}

export interface JobRecord extends JobHead, JobProgress {
  /** In the order of their keys. The first names the job. */
  starters: [Starter, ...Starter[]];
}

export function toStoredState(record: JobRecord, analysis: SavedAnalysis): StoredState {
  const { events, outputChars, silent, seriesDropped } = record;
  const starters = record.starters.map(({ lastSeq, atSeconds, status, end }) => ({ lastSeq, atSeconds, status, end }));
  return { events, outputChars, silent, seriesDropped, starters, analysis };
}
