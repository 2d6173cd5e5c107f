// A job as the API gives it. Times ending in `At` are the server's clock in milliseconds;
// times ending in `Seconds` count from the job's start.

import type { JobState } from './choices.ts';
import type { Evidence } from './evidence.ts';
import type { KnobValue, WorkersSeen } from './knobs.ts';
import type { Match, Submission } from './pool.ts';
import type { JobEvent, Knob, Pattern, ProcessRow, Profile, ProgramRow, RankRow } from './schemas/index.ts';
import type { Search, TimeSpent } from './search.ts';
import type { SlurmUse } from './slurm-use.ts';
import type { Efficiency } from './spmd.ts';

export type Severity = 'info' | 'warning' | 'critical';
export const VERDICTS = ['pending', 'helped', 'hurt', 'no-change', 'inconclusive'] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface Finding {
  id: string;
  focus: string;
  severity: Severity;
  summary: string;
  /** What it says of the last few seconds, while it holds. */
  latestSummary?: string | undefined;
  /** What a link that hides commands gets in place of these two, where they name a file. */
  redactedSummary?: string | undefined;
  redactedLatestSummary?: string | undefined;
  /** The share of the job's time that it costs while it holds, and the time that it has cost so far. */
  cost: number;
  lostSeconds: number;
  /**
   * When it held. The last span has no end while it still does. The finding's `summary` and `evidence` are of the one
   * span that has none of its own: that which holds, or else the longest.
   */
  spans: {
    fromSeconds: number;
    toSeconds: number | null;
    summary?: string;
    redactedSummary?: string | undefined;
    evidence?: Evidence[];
  }[];
  evidence: Evidence[];
  /** The id of the rule that gave it. Those of the search have none. */
  rule?: string;
  /** The setting that its rule asks for. */
  proposal: { knob: string; value: KnobValue } | null;
}

export interface Recommendation {
  /** The same for everyone who sees this advice, so that applying it twice is one action. */
  id: string;
  finding: string;
  knob: string;
  from: KnobValue;
  to: KnobValue;
  predictedGain: number | null;
  warning: string | null;
}

export interface Throughput {
  value: number;
  /** `cores` is for a change of affinity in a job that gives no other sign of progress. */
  unit: 'tasks/s' | 'bytes/s' | 'cores';
  fromSeconds: number;
  toSeconds: number;
}

export interface Outcome {
  verdict: Verdict;
  measuredGain: number | null;
  /** The 95% confidence interval of the gain. */
  interval: [number, number] | null;
  before: Throughput | null;
  after: Throughput | null;
  /** What a pending trial waits for, why one was inconclusive, or what limits its measure. */
  note: string | null;
}

export interface Action extends Outcome {
  id: number;
  knob: string;
  from: KnobValue;
  to: KnobValue;
  who: string;
  why: string;
  atSeconds: number;
  predictedGain: number | null;
  rule: string | null;
  recommendation: string | null;
  undoes: number | null;
}

export interface CurvePoint {
  value: number;
  throughput: number;
}

export interface Mapping {
  workers: number;
  /** `merged` stages need little enough that they can borrow another stage's worker. */
  stages: { name: string; replicas: number; busyWorkers: number; merged: boolean }[];
}

/** Throughput by a knob's value. */
export interface Model {
  knob: string;
  /** The knob's value now. The curve has a point for it. */
  value: number;
  curve: CurvePoint[];
  measured: CurvePoint[];
  unit: Throughput['unit'];
  /** The least value that comes close to the best throughput. */
  fastest: number;
  /** The value that best trades time against workers. */
  economical: number;
  /** For a pipeline: how best to spend its budget of workers or, with none, the fastest count. */
  mapping?: Mapping;
}

/** In a job with several starters, a row names its host. */
export type OnHost<Row> = Row & { host?: string };

/** One of the commands that a launcher started together. */
export interface Task {
  index: number;
  host: string;
  /** Null until it has ended. */
  exitCode: number | null;
}

export interface JobSummary {
  id: string;
  name: string;
  command: string[];
  labels: Record<string, string>;
  user: string;
  host: string;
  state: JobState;
  paused: boolean;
  /** True while a signal or a debugger keeps it from running, as after Ctrl-Z. A pause is not that. */
  stopped?: boolean | undefined;
  exitCode: number | null;
  pattern: Pattern['kind'];
  startedAt: number;
  /** The one sentence about this job. */
  headline: {
    text: string;
    tone: Severity | 'good';
    /** What a link that hides commands gets, where that differs. */
    redactedText?: string;
    /** The finding that it quotes. */
    finding?: Pick<Finding, 'id' | 'focus'>;
  };
  totals: {
    wallSeconds: number;
    cpuSeconds: number;
    isCpuLowerBound?: boolean | undefined;
    peakMemoryBytes: number | null;
  };
}

export interface Job extends JobSummary, WorkersSeen {
  directory: string;
  /** All that it has run on. `host` is one of them. */
  hosts: string[];
  /** Empty unless each task has a starter, as under `srun scansion run`. */
  tasks: Task[];
  /** Null unless it ran inside a Slurm allocation. */
  slurm: SlurmUse | null;
  /** False while a running job's starter is out of touch. */
  connected: boolean;
  capturesOutput: boolean;
  /** Whether it was already running when it was first watched. Cancelling it only ends the watching. */
  attached: boolean;
  patternProgram: string | null;
  /** A pipeline's stages, in order. Empty for other patterns. */
  stages: string[];
  /** Whether the tuner applies its own recommendations. Its actions have `who: "auto"`. */
  auto: boolean;
  model: Model | null;
  /** Those that hold come first; then faults before information, and the costliest first. */
  findings: Finding[];
  search: Search;
  timeSpent: TimeSpent;
  /** Empty unless the pattern is `spmd`. */
  ranks: OnHost<RankRow>[];
  /** Over the whole run. Null unless the MPI probe measures every rank, and there are two or more. */
  efficiency: Efficiency | null;
  /** The latest, oldest first. */
  profiles: Profile[];
  recommendation: Recommendation | null;
  /** What to do next time, where a finding has no knob to turn. */
  advice: string | null;
  knobs: Knob[];
  actions: Action[];
  /** The action that Undo would reverse. */
  undoable: number | null;
  processes: OnHost<ProcessRow>[];
  programs: ProgramRow[];
  unavailable: string[];
  events: (JobEvent & { atSeconds: number })[];
  /** Null unless it was submitted to the pool. A queued job's match is its latest try. */
  match: Match | null;
  submission: Submission | null;
  /** Whether the kernel killed it for lack of memory. */
  outOfMemory: boolean;
  /** For an old run that was downsampled to save disk, the width of the buckets that are left of its samples. */
  foldedSeconds: number | null;
  /** Only on a job as it was at an earlier moment. */
  playback?: {
    atSeconds: number;
    /** Set if `processes`, `programs` and `ranks` were too long to keep each second, and are of this earlier time. */
    listsAtSeconds: number | null;
    /** False if another release recorded it, whose built-in rules and models may have concluded otherwise. */
    isExact: boolean;
  };
}

export interface JobPage {
  jobs: JobSummary[];
  total: number;
}

export function isActive(job: { state: JobState }): boolean {
  return job.state === 'running' || job.state === 'queued';
}

/** Where it runs, in a few words. */
export function formatHosts(hosts: readonly string[]): string {
  return hosts.length > 3 ? `${hosts[0]} and ${hosts.length - 1} other hosts` : hosts.join(', ');
}

export function stillHolds(finding: Finding): boolean {
  return finding.spans.at(-1)?.toSeconds === null;
}
