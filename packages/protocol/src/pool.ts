// The pool as the API gives it. Times ending in `At` are the server's clock in milliseconds.
import type { Allocation, Match } from './answers/submissions.ts';
import type { JobState } from './choices.ts';
import type { BenchmarkResult } from './schemas/index.ts';
import { format, formatNumber } from './units.ts';

/** A host with this label takes only the jobs that require something of the label. */
export const RESERVED_LABEL = 'reserved';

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
