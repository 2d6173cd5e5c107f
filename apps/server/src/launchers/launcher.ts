// What a way of running jobs gives the server. Each has a folder here, and its name in the protocol's LAUNCHERS.
import type { Errand } from '@scansion/pool/domains';
import type {
  Benchmark,
  DomainOffer,
  HostList,
  Inputs,
  Job,
  JobSpec,
  JobSummary,
  LauncherName,
  MatchEntry,
  Submitted,
} from '@scansion/protocol';
import type { runBenchmarkSchema } from '@scansion/protocol/schemas';
import type * as z from 'zod';
import type { Tokens } from '../access/tokens.ts';
import type { Transfers } from '../jobs/files/transfers.ts';
import type { JobHooks } from '../jobs/launcher-hooks.ts';
import type { Ledger } from '../jobs/ledger.ts';
import type { Links } from '../jobs/links.ts';
import type { Snapshot } from '../jobs/snapshot.ts';
import type { Database } from '../store/database.ts';
import type { StoredSubmission } from '../store/records.ts';

/** A folder's `index.ts` exports one, as `kind`. */
export interface LauncherKind extends JobHooks {
  load(context: LauncherContext): Promise<Launcher>;
}

interface Site {
  home: string;
  /** The built command, which the hosts must see at this path. */
  commandPath: string;
}

export interface LauncherContext {
  database: Database;
  ledger: Ledger;
  links: Links;
  tokens: Tokens;
  transfers: Transfers;
  site: Site;
  /** The others, for a launcher that chooses between them. They are there once the server has started. */
  launchers: { readonly hosts: HostList; named(name: LauncherName): Launcher; ownOffer(): DomainOffer };
  /** Tells those who watch the hosts or the waiting jobs to read them again. */
  announce(): void;
}

/** A job for the ledger to create, as `orCreate`. */
export interface NewJob {
  origin: StoredSubmission;
  owner: string;
  startedAt: number;
}

/** A job as a launcher gets it. */
export interface Asked extends Errand {
  /** The value of `--on`. */
  on: string;
}

/** How a host reaches the server. */
export interface Address {
  url: string;
  /** The server's own certificate, if it has one. */
  ca?: string | undefined;
}

export type Plan = Pick<Submitted, 'match' | 'allocation'>;
export type BenchmarkRequest = z.output<typeof runBenchmarkSchema>;

/** The application benchmarks. */
export interface BenchmarkList {
  list(): Benchmark[];
  /** Throws a Refusal if there is none of that name. */
  demand(name: string): void;
}

export interface BenchmarkMeans {
  benchmarks: BenchmarkList;
  /** Submits a job with these fields through the same launcher, and answers with its id. What it fetches lands in `from`. */
  submit(job: Record<string, unknown>, from?: string): Promise<string | null>;
}

export interface Launcher {
  /** The server listens. */
  start?(address: Address): void;
  close?(): void;

  /** Its fields of `GET /hosts`, as last known. */
  listHosts(): Partial<HostList>;
  /** For a reader who can wait for a new reading. */
  refreshHosts?(): Promise<void>;

  /** For one whose hosts have more labels than it lists: those that these read are to be listed from now on. */
  expectRequirements?(require: string[]): void;

  /** Comes first in a submission, and throws a Refusal if it can take no job now. */
  admit?(directory: string | null, isDryRun: boolean): Promise<void>;
  /** Sizes up the files that the command names, where the job would run. A browser cannot see them. */
  findInputs?(spec: JobSpec, directory: string | null): Promise<Inputs | undefined>;
  /**
   * Creates the job in the ledger, and sees that a host runs `orderFor` it. With no `created`, it is a dry run.
   * The job's spec is masked: `ledger.commands.restore` gives the one to run.
   */
  submit(job: Asked, created?: NewJob): Promise<Plan>;
  /** Submits jobs as one array, to run one after the other. Says whether it could; if not, it has created none. */
  submitArray?(jobs: { job: Asked; created: NewJob }[]): Promise<boolean>;
  /** The job is marked as cancelled by then. */
  cancel?(snapshot: Snapshot): void;

  /** What it adds to one of its jobs as that is read, such as the match. */
  describe(snapshot: Snapshot): Promise<Partial<Job>>;
  /** The same list, in which each of its waiting jobs has the reason as its headline. */
  withReasons?(jobs: JobSummary[]): JobSummary[];
  /** How many jobs wait in it, and the first `most` of them. */
  listWaiting(most: number): { count: number; first: Omit<MatchEntry, 'state'>[] };

  /** Answers with the jobs that it submitted for this, if any. */
  runBenchmarks?(asked: BenchmarkRequest, means: BenchmarkMeans): Promise<{ jobs: string[] } | undefined>;
}
