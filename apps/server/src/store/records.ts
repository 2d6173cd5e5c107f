// The JSON that the store holds. It is a permanent format: a change that old files do not satisfy needs a migration.

import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { SavedAnalysis } from '@scansion/analysis';
import type {
  DomainChoice,
  Frame,
  Inputs,
  Job,
  JobIdentity,
  LaunchOrder,
  Resources,
  Status,
  Submission,
} from '@scansion/protocol';

/** What never changes about a job, but that a queued one is dated again when it starts. */
export interface JobHead {
  key: number;
  id: string;
  /** The name of the token that submitted it or first reported it. */
  owner: string;
  startedAt: number;
}

/** The starter key of an entry in a sample log that is no starter's frame. */
export const SERVER_KEY = -1;
export const CHECKPOINT_KEY = -2;

/** What never changes about a starter. */
export interface StarterHead {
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

export interface Starter extends StarterHead, StarterProgress {
  /** Whether the server saw its process stopped, since its latest frame. It is not stored. */
  isStopped?: boolean;
}

export function newStarter(head: StarterHead): Starter {
  return { lastSeq: 0, atSeconds: head.offsetSeconds, status: {}, end: null, ...head };
}

/** Where the attempt under way was sent. It is committed before the agent hears of it. */
export interface Placement extends Resources {
  host: string;
  agent: string;
  starter: string;
  cards?: LaunchOrder['cards'];
  /** The most that any host which could run the job offers. A retry asks for no more. */
  mostMemoryBytes: number;
}

/** What a launcher keeps of a submission, under its own name. Each declares its field in its own folder. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be added to from outside
export interface LauncherRecords {}

export interface StoredSubmission extends Submission, Partial<LauncherRecords> {
  /** The submitter's directory, unless the job runs in a scratch folder; and the files there that the command names. */
  from: string | null;
  inputs?: Inputs | undefined;
  /** Whether the server is to put the fetched files in the submitter's directory itself. */
  landsFiles?: boolean | undefined;
  /** For a job that another server sent: its id there. That server steers it, and is sent its frames. */
  homeKey?: string | undefined;
  /** For a job that might have left: why it went where it did. */
  domains?: DomainChoice | undefined;
  /** Null while it waits for a host. */
  placement: Placement | null;
  /** The starter of each attempt. */
  starters: string[];
  isCancelled: boolean;
  /** Why its starter never reported. */
  failure: { exitCode: number | null; message: string } | null;
}

interface JobProgress {
  /** Only for a submitted job. */
  submission?: StoredSubmission | undefined;
  events: Job['events'];
  outputChars: number;
  /** Lost for want of news, which the next word from a starter undoes. */
  silent: boolean;
  /** Set once it was cancelled while starters could not be told. One that comes back is told then. */
  unheardCancel?: { starters: string[]; areEnded: boolean } | undefined;
  seriesDropped: boolean;
  /** The width of the buckets that are all that is left of its samples. */
  foldedSeconds?: number | undefined;
}

/** What a checkpoint holds, and the `state` column of `final_states`. */
export interface StoredState extends JobProgress {
  /** By starter key. */
  starters: StarterProgress[];
  analysis: SavedAnalysis;
}

export interface JobRecord extends JobHead, JobProgress {
  /** In the order of their keys. A submitted job has none at first, and then one for each attempt. */
  starters: Starter[];
}

export function toStoredState(record: JobRecord, analysis: SavedAnalysis): StoredState {
  const { events, outputChars, silent, unheardCancel, seriesDropped, foldedSeconds, submission } = record;
  const starters = record.starters.map(({ lastSeq, atSeconds, status, end }) => ({ lastSeq, atSeconds, status, end }));
  return { events, outputChars, silent, unheardCancel, seriesDropped, foldedSeconds, submission, starters, analysis };
}

export const packState = (state: StoredState): Uint8Array => deflateRawSync(JSON.stringify(state));
export const unpackState = (bytes: Uint8Array): StoredState => JSON.parse(inflateRawSync(bytes).toString());
