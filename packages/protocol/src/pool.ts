// The pool as the API gives it. Times ending in `At` are the server's clock in milliseconds.

import type { JobState } from './choices.ts';
import type { Evidence } from './evidence.ts';
import type { Needs } from './needs.ts';
import type { BenchmarkReport, BenchmarkResult, HostFacts, Load, LoadReport } from './schemas/index.ts';
import type { SlurmOptions, SlurmRun } from './slurm-run.ts';
import { format, formatNumber } from './units.ts';

/** A host with this label takes only the jobs that require something of the label. */
export const RESERVED_LABEL = 'reserved';

/** `busy` is with its owner's work. `offline` means that the agent said goodbye. */
export const HOST_STATES = ['idle', 'busy', 'contact-lost', 'offline'] as const;
export type HostState = (typeof HOST_STATES)[number];

export interface Resources {
  cores: number;
  memoryBytes: number;
}

export interface Host extends HostFacts {
  state: HostState;
  stateSinceAt: number;
  lastHeardAt: number;
  /** It takes no new jobs. */
  draining: boolean;
  load: Load;
  /** The pool's jobs on it, with what is reserved for each. */
  jobs: ({ id: string; name: string } & Resources)[];
  reports: LoadReport['counts'];
  benchmarks: BenchmarkReport;
}

/** Loads are shares of the host's CPUs, a bucket each, oldest first. Null where nothing was heard. */
export interface LoadHistory {
  fromAt: number;
  bucketSeconds: number;
  hosts: {
    name: string;
    /** The owner's load: as sampled, as smoothed, and as the server last heard it. Only `heard` reaches to now. */
    raw: (number | null)[];
    smoothed: (number | null)[];
    heard: (number | null)[];
    pool: (number | null)[];
    /** How many reports came. */
    reports: number[];
  }[];
}

/** A job as it was asked for. Null is what the user left out. */
export interface JobSpec {
  name: string;
  command: string[];
  cores: number | null;
  memoryBytes: number | null;
  /** CEL. */
  require: string[];
  rank: string | null;
  /** The application benchmark that stands for this job. */
  benchmark: string | null;
  labels: Record<string, string>;
  /** A whole path, or one from `~`, the home of the user who runs it. */
  directory: string | null;
  auto: boolean;
  /** The argument list of each tool to start beside it. */
  tools?: string[][];
  slurm?: SlurmOptions;
}

/** What a job is matched with, and where each figure came from. Memory that is left to Slurm's default is 0. */
export interface Allocation extends Resources {
  coresFrom: 'request' | 'model' | 'default';
  memoryFrom: 'request' | 'model' | 'default' | 'retry';
}

/** In the order that a host meets them. `held` is room that is kept for an earlier, larger job. */
export const FILTERS = ['contact', 'draining', 'size', 'requirement', 'directory', 'idleness', 'room', 'held'] as const;
export type Filter = (typeof FILTERS)[number];

export interface MatchedHost {
  name: string;
  eligible: boolean;
  /** One sentence for each of `failures`, with its numbers. */
  reasons: string[];
  /** `never` means that no waiting would help. */
  failures: { filter: Filter; never: boolean }[];
  /** Higher is better. Null unless it is eligible and its rank has a value. */
  score: number | null;
  parts: Evidence[];
  /** What its speed was judged by, for the default rank. */
  basis: 'past-runs' | 'application' | 'micro' | 'none';
  expectedSeconds: number | null;
}

export interface Match {
  chosen: string | null;
  /** `never`: no host of the pool as it is could run the job. */
  outcome: 'placed' | 'waiting' | 'never';
  /** What the chosen host sets aside. It is less than the allocation where an estimate shrinks to fit. */
  reserved?: Resources;
  /** Why the winner beat the runner-up, or why the job waits. */
  summary: string;
  /** Eligible hosts first, the best first. */
  hosts: MatchedHost[];
  /** How many hosts are left after each filter. */
  funnel: { filter: Filter; left: number }[];
  at: number;
  /** For a job that goes through Slurm. The rest is then our ranking of its nodes, and `chosen` is where it ran. */
  slurm?: SlurmRun;
}

export interface Attempt {
  /** Empty until Slurm has chosen a node. */
  host: string;
  allocation: Allocation;
  /** Which of the two the kernel held it to. */
  enforced: HostFacts['enforces'];
  at: number;
  /** Where it begins on the job's time axis. Null until its starter reports. */
  fromSeconds: number | null;
  diedOfMemory: boolean;
}

export interface Submission {
  spec: JobSpec;
  submittedAt: number;
  /** For the attempt under way, or the next. */
  allocation: Allocation;
  /** What the job's model said when it was submitted. */
  predicted: Needs | null;
  /** Requests that are far from the model. */
  warnings: string[];
  /** Oldest first. */
  attempts: Attempt[];
}

/** The answer to `POST /jobs`. A dry run has no id. */
export interface Submitted extends Submission {
  id: string | null;
  match: Match;
}

export interface MatchEntry extends Pick<Match, 'chosen' | 'outcome' | 'summary' | 'funnel' | 'at'> {
  job: string;
  name: string;
  state: JobState;
  allocation: Allocation;
}

export interface MatchFeed {
  /** The first of the queue, in its order. */
  waiting: MatchEntry[];
  queueLength: number;
  /** The latest placements, newest first. */
  placed: MatchEntry[];
}

export function formatScore({ name, level, score }: Pick<BenchmarkResult, 'name' | 'level' | 'score'>): string {
  if (score === null) return 'failed';
  if (level === 'application') return `${formatNumber(score)} runs/h`;
  return name === 'float' || name === 'integer' ? `${formatNumber(score)} op/s` : format(score, 'bytes/s');
}
