// A job's state, from what its starters and its launcher have said.
import { isActive } from '@scansion/protocol';
import type { JobRecord, Starter } from '../store/records.ts';
import { type Outcome, trackerOf } from './launcher-hooks.ts';

/** Of a submitted job, only the attempt under way counts. */
export function currentStarters({ starters, submission }: JobRecord): Starter[] {
  if (!submission) return starters;
  return starters.filter(({ identity }) => (identity.guestOf ?? identity.starter) === submission.placement?.starter);
}

/** Of those that the job must have: one for each task, or the one that runs its command. */
export function missingStarters(starters: readonly Starter[]): number {
  const own = starters.filter(({ identity }) => !identity.guestOf);
  return Math.max(0, (own[0]?.identity.task?.count ?? 1) - own.length);
}

/** Whether the job was cancelled without this starter, which has not told of an end since. */
export function isGivenUp({ unheardCancel }: JobRecord, { identity, end }: Starter): boolean {
  return (
    unheardCancel?.starters.includes(identity.starter) === true && (!end || (end.exitCode === null && !end.reason))
  );
}

/** So whoever sees that a job has ended finds its files in place. */
export function awaitedFilesOf(record: JobRecord) {
  const { files, isCancelled } = record.submission ?? {};
  if (!files || files.fetched || isCancelled || isActive(launchedOutcomeOf(record))) return undefined;
  return currentStarters(record).find(({ end }) => end?.fetched)?.end?.fetched;
}

export function outcomeOf(record: JobRecord): Outcome {
  return awaitedFilesOf(record) ? { state: 'running', exitCode: null } : launchedOutcomeOf(record);
}

function launchedOutcomeOf(record: JobRecord): Outcome {
  const [own, { submission }] = [ownOutcomeOf(record), record];
  return (submission && trackerOf(submission)?.outcome(own, submission)) ?? own;
}

function ownOutcomeOf(record: JobRecord): Outcome {
  const { submission, silent } = record;
  const starters = currentStarters(record);
  if (submission && starters.length === 0) {
    const { isCancelled, failure } = submission;
    if (isCancelled || !failure) return { state: isCancelled ? 'cancelled' : 'queued', exitCode: null };
    return { state: failure.exitCode ? 'failed' : 'lost', exitCode: failure.exitCode || null };
  }
  // The job's command has the last word on the steps that it launched.
  const own = starters.filter(({ identity }) => !identity.guestOf);
  const ends = own.sort((a, b) => a.atSeconds - b.atSeconds).flatMap((starter) => starter.end ?? []);
  const isAwaited = (starter: Starter) => !starter.end && !isGivenUp(record, starter);
  const isPartUnheard =
    own.length === 0 || missingStarters(own) > 0 || own.some((starter) => isGivenUp(record, starter));
  if (record.unheardCancel && isPartUnheard && !own.some(isAwaited)) return { state: 'cancelled', exitCode: null };
  if (ends.length < own.length || own.length === 0) return { state: silent ? 'lost' : 'running', exitCode: null };
  // One task may end before another is heard of.
  if (!silent && missingStarters(own) > 0) return { state: 'running', exitCode: null };
  const exitCode = ends.find((end) => end.exitCode)?.exitCode ?? (ends.every((end) => end.exitCode === 0) ? 0 : null);
  if (exitCode === null) return { state: 'lost', exitCode };
  if (ends.some((end) => end.cancelled)) return { state: 'cancelled', exitCode };
  return { state: exitCode === 0 ? 'succeeded' : 'failed', exitCode };
}

export function wallSecondsOf({ starters }: JobRecord): number {
  return Math.max(0, ...starters.map((starter) => starter.atSeconds));
}
