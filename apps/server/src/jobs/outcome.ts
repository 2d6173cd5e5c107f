// A job's state, from what its starters and the pool have said.
import type { Job } from '@scansion/protocol';
import { slurmOutcome } from '../slurm/progress.ts';
import type { JobRecord, Starter } from '../store/records.ts';

/** Of a submitted job, only the attempt under way counts. */
export function currentStarters({ starters, submission }: JobRecord): Starter[] {
  return submission ? starters.filter(({ identity }) => identity.starter === submission.placement?.starter) : starters;
}

export function outcomeOf(record: JobRecord): Pick<Job, 'state' | 'exitCode'> {
  return record.submission?.slurm ? slurmOutcome(ownOutcomeOf(record), record.submission) : ownOutcomeOf(record);
}

function ownOutcomeOf(record: JobRecord): Pick<Job, 'state' | 'exitCode'> {
  const { submission, silent } = record;
  const starters = currentStarters(record);
  if (submission && starters.length === 0) {
    const { isCancelled, failure } = submission;
    if (isCancelled || !failure) return { state: isCancelled ? 'cancelled' : 'queued', exitCode: null };
    return { state: failure.exitCode ? 'failed' : 'lost', exitCode: failure.exitCode || null };
  }
  const ends = starters.toSorted((a, b) => a.atSeconds - b.atSeconds).flatMap((starter) => starter.end ?? []);
  if (ends.length < starters.length) return { state: silent ? 'lost' : 'running', exitCode: null };
  const exitCode = ends.find((end) => end.exitCode)?.exitCode ?? (ends.every((end) => end.exitCode === 0) ? 0 : null);
  if (exitCode === null) return { state: 'lost', exitCode };
  if (ends.some((end) => end.cancelled)) return { state: 'cancelled', exitCode };
  return { state: exitCode === 0 ? 'succeeded' : 'failed', exitCode };
}

export function wallSecondsOf({ starters }: JobRecord): number {
  return Math.max(0, ...starters.map((starter) => starter.atSeconds));
}
