// What the search needs to know of one possible cause of lost time.
import type {
  CoreClass,
  Metric,
  MetricValues,
  Probe,
  Profile,
  Severity,
  StalledWait,
  TimeUse,
} from '@scansion/protocol';

/** What was measured of a true hypothesis, over the last few samples or over the whole span for which it has held. */
export interface Facts {
  /** Undefined if no program stands out, so that it is true of the job as a whole. */
  program: string | undefined;
  job: MetricValues;
  /** The program's values, or the job's. */
  own: MetricValues;
  /** The function, line, lock, call, file, thread or task that has most of it. */
  where: { name: string; share: number } | undefined;
  /** How long it has held. */
  seconds: number;
  stalledWaits: readonly StalledWait[];
}

export interface Hypothesis<Diagnosis extends { kind: string } = { kind: string }> {
  /** Also the id of its finding. Stored runs and users' thresholds depend on it. */
  id: string;
  /** What it supposes of the job, in one sentence. */
  statement: string;
  severity: Severity | ((job: MetricValues) => Severity);
  /** The classes of the account in which its loss shows. */
  loses: CoreClass[];
  /** It is a danger, and stays a fault of the whole run however little time it took. */
  isRisk?: boolean;
  /** It is tested only on a job that has a GPU. */
  isOfGpu?: boolean;
  /** Its latest sample speaks for the run so far. It is a fault if it holds at the end, and was never one if not. */
  isOfWholeRun?: boolean;
  /** For how long it had already held when it could first be seen. */
  unseenSeconds?: Metric;

  /** The share of the whole job's time that it takes in one sample. */
  shareOf(job: MetricValues): number;
  /** The share above which it is true, unless a user has set another. */
  threshold: number;
  /** What that is a share of, if not only "of the time". */
  whole?: string;
  /** The use of time without which it cannot be ruled out. */
  needs?: TimeUse;
  /** Whether it is unknown while there are ranks that the MPI probe does not measure. */
  needsMpiProbe?: boolean;

  /** Whether it cannot be ruled out where the job's code is not sampled. */
  needsSamples?: boolean;
  /** How much of it one focus has, in any unit that adds up. It tells which part explains the whole. */
  weightOf(values: MetricValues): number;
  /** The finer measurements that can refine it. */
  finer: (Probe['kind'] | 'profile')[];
  /** The part of a profile that says where it is. By default, the hot functions. */
  role?: keyof NonNullable<Profile['roles']>;
  /** Or else it is at the focus, below the host, that has the most of one of these. */
  placedBy?: Metric[];

  /** The share of the job's time that would be saved without it. For useful work, the share that it takes. */
  costOf(job: MetricValues): number;
  /** The ids of the findings that are its symptoms. */
  explains?: string[] | ((job: MetricValues) => string[]);
  /** The metrics that are listed with it, and those that the dashboard plots. */
  evidence: Metric[];
  plotted: Metric[];
  /** If `diagnose` reads no other metric, no other is averaged over the span. */
  readsOnlyEvidence?: boolean;

  /** Which case of it this is, with the numbers that show it. */
  diagnose(facts: Facts): Diagnosis;
  /** A sentence that opens with `who`, and claims only what the diagnosis shows. */
  describe(diagnosis: Diagnosis, who: string): string;
}
