// What needs attention now, across jobs and hosts. Every list in it is bounded, so its size does not grow with theirs.

import type { JobSummary } from './answers/jobs.ts';
import type { Action, Recommendation } from './answers/tuning.ts';
import type { HostState } from './choices.ts';
import type { MatchEntry } from './pool.ts';

export const OVERVIEW_LIMITS = { concerns: 8, jobs: 12, actions: 8, news: 30, hosts: 96, charted: 4 } as const;
/** A load's history: two minutes, in steps of this many seconds. */
export const LOAD_TRAIL = { steps: 40, stepSeconds: 3 } as const;

type Headline = JobSummary['headline'];

/** Something that has just happened to a job. */
export interface News extends Headline {
  /** Later news has a greater one, across restarts too. */
  id: number;
  at: number;
  kind: 'match' | 'finding' | 'action' | 'verdict' | 'end';
  job: string;
  name: string;
}

export interface Concern extends Headline {
  kind: 'failed' | 'held-back' | 'out-of-touch' | 'never-fits' | 'host-lost';
  /** Null for a host. */
  job: string | null;
  name: string;
  recommendation: Recommendation | null;
}

export interface RunningJob extends Pick<JobSummary, 'id' | 'name' | 'host' | 'headline'> {
  wallSeconds: number;
  /** False once its measurements have stopped coming. Its headline then says so. */
  isInTouch: boolean;
}

export interface RecentAction extends Action {
  job: string;
  name: string;
}

/** The shares of a host's CPUs that its owner and the pool's jobs take. Null where nothing was heard. */
export type LoadStep = [owner: number, pool: number] | null;

export interface HostGlance {
  name: string;
  state: HostState;
  draining: boolean;
  cores: number;
  jobCount: number;
  /** Oldest first, and the last is now. In a pool of more than `OVERVIEW_LIMITS.charted` hosts, only now. */
  loads: LoadStep[];
}

export interface PoolGlance {
  hostCount: number;
  /** Idle, not draining, and with no job of the pool. */
  idleCount: number;
  lostCount: number;
  /** Of the hosts in touch, and what a new job could have of them. */
  cores: number;
  freeCores: number;
  gpus: number;
  freeGpus: number;
  /** By name. */
  hosts: HostGlance[];
}

export interface Overview {
  counts: { running: number; queued: number; concerns: number };
  /** The gravest first. */
  concerns: Concern[];
  /** Those with a fault first, then the newest. */
  jobs: RunningJob[];
  pool: PoolGlance;
  /** The server's own machine, whose whole load counts as its owner's. Null where it cannot be measured. */
  machine: Pick<HostGlance, 'name' | 'cores' | 'loads'> | null;
  match: MatchEntry | null;
  /** Newest first, both. News begins when the server starts. */
  actions: RecentAction[];
  news: News[];
}
