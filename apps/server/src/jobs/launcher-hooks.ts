// What launchers add to a job's description. They build on this folder, so they register here as the server starts,
// before any job is read. Every hook is pure: live, stored and replayed jobs all go through it.
import type { Job, JobIdentity, LauncherName, RunOutcome } from '@scansion/protocol';
import type { LauncherRecords, Starter, StoredSubmission } from '../store/records.ts';

export type Outcome = Pick<Job, 'state' | 'exitCode'>;

/**
 * Every launcher has one but the pool, which leaves following its jobs to their starters. It keeps what it hears in
 * the submission, under its own name. It is told to cancel a running job too, and its starters have a runner's ticket.
 */
export interface Tracker {
  /** Its name in a sentence. */
  title: string;
  /** `own` is what the starters have said. */
  outcome(own: Outcome, submission: StoredSubmission): Outcome;
  /** Undefined where it has nothing to add. */
  headline(submission: StoredSubmission, lead: Starter | undefined): Job['headline'] | undefined;
  /** Called as a new starter joins the job. It may note another attempt in the submission. */
  join?(submission: StoredSubmission, identity: JobIdentity): void;
  /** Whether a job that died of memory is not ours to start again. */
  retriesItself?: true;
  /** What its headline quotes of the job's own words, which are private. */
  quoted?(submission: StoredSubmission): string | undefined;
}

/** For a launcher that grants an allocation. A job may run in one without having been submitted here. */
export interface AllocationReader {
  holds(identity: JobIdentity): boolean;
  /** Starters that join a job in the same step run at the same time. */
  stepOf(identity: JobIdentity): string | null | undefined;
  /** Its fields of the job. The lead starter comes first. */
  describe(starters: readonly Starter[], run: RunOutcome): Partial<Job>;
  /** Says which work in the allocation the figures leave out. */
  gapIn(starters: readonly Starter[]): string | undefined;
}

export interface JobHooks {
  tracker?: Tracker;
  allocation?: AllocationReader;
}

const trackers = new Map<LauncherName, Tracker & { name: LauncherName }>();
const readers = new Map<LauncherName, AllocationReader>();

export function registerHooks(name: LauncherName, { tracker, allocation }: JobHooks): void {
  if (tracker) trackers.set(name, { ...tracker, name });
  if (allocation) readers.set(name, allocation);
}

/** Undefined for a job of the pool, and for one that was not submitted. */
export function trackerOf(submission: Partial<LauncherRecords> | undefined) {
  if (!submission) return undefined;
  for (const [name, tracker] of trackers) if (Reflect.get(submission, name)) return tracker;
  return undefined;
}

export function allocationReaderOf(identity: JobIdentity | undefined): AllocationReader | undefined {
  return identity && [...readers.values()].find((reader) => reader.holds(identity));
}

/** The role of the token that a submitted job's starters report with. */
export const starterRoleOf = (submission: Partial<LauncherRecords> | undefined) =>
  trackerOf(submission) ? 'runner' : 'agent';
