// What HTCondor's word adds to a starter's. A starter cannot tell an eviction from an end, so only HTCondor ends a job.
import { explainHold, type LogState } from '@scansion/pool/condor';
import type { BatchRun, Job, JobIdentity } from '@scansion/protocol';
import type { Outcome, Tracker } from '../../jobs/launcher-hooks.ts';
import type { Starter, StoredSubmission } from '../../store/records.ts';

/** It is stored, so a change that old records do not satisfy needs a migration. */
export interface CondorProgress extends Omit<LogState, 'jobId' | 'status'> {
  /** The starter that its order names. Each start has an id of its own. */
  launch: string;
  /** Null until HTCondor has taken it. */
  jobId: string | null;
  /** It is `forgotten` if HTCondor no longer has it, and its log has no end. */
  status: LogState['status'] | 'forgotten';
  request: string[];
  /** The number of the latest start that has reported. */
  latestStart: number;
  /** The end of the starter's standard error, once the job has ended. */
  lastWords: string;
}

declare module '../../store/records.ts' {
  interface LauncherRecords {
    /** Of the latest time that it was submitted. */
    condor: CondorProgress;
  }
}

export const hasCondorEnded = ({ status }: Pick<CondorProgress, 'status'>) =>
  status === 'completed' || status === 'removed' || status === 'forgotten';

function outcome(own: Outcome, { condor, placement, isCancelled, failure }: StoredSubmission): Outcome {
  if (!condor || !placement || failure) return own;
  const { status, exitCode } = condor;
  if (status === 'completed')
    return { state: exitCode === 0 ? 'succeeded' : isCancelled ? 'cancelled' : 'failed', exitCode };
  if (status === 'removed' || (isCancelled && (own.state !== 'running' || status !== 'running')))
    return { ...own, state: 'cancelled' };
  if (status === 'forgotten') return { state: 'lost', exitCode: null };
  return { state: status === 'running' && own.state !== 'queued' ? 'running' : 'queued', exitCode: null };
}

/** The first start that reports fills the attempt that was submitted. A recording may bring an earlier one afterwards. */
function join(submission: StoredSubmission, { starter, start, host }: JobIdentity): void {
  const { condor, placement, attempts, starters } = submission;
  const last = attempts.at(-1);
  if (!condor || !placement || start?.of !== condor.launch || !last) return;
  const attempt = { ...last, host, fromSeconds: null, diedOfMemory: false, wasEvicted: false };
  if (start.number < condor.latestStart) {
    attempts.splice(-1, 0, { ...attempt, wasEvicted: true });
    starters.splice(-1, 0, starter);
    return;
  }
  if (placement.starter === condor.launch) starters.splice(-1, 1, starter);
  else {
    last.wasEvicted = true;
    attempts.push(attempt);
    starters.push(starter);
  }
  submission.placement = { ...placement, starter };
  submission.condor = {
    ...condor,
    latestStart: start.number,
    status: condor.status === 'idle' ? 'running' : condor.status,
  };
}

function headline(
  { condor, isCancelled, failure, placement }: StoredSubmission,
  lead: Starter | undefined,
): Job['headline'] | undefined {
  if (!condor || !placement || isCancelled || failure) return undefined;
  const { jobId, status, slot, hold, evictions, lastWords } = condor;
  const hasEnd = typeof lead?.end?.exitCode === 'number';
  if (jobId === null && !lead) return { text: 'On its way to HTCondor.', tone: 'info' };
  if (status === 'held' && hold) return { text: explainHold(jobId ?? '', hold), tone: 'warning' };
  if (status === 'idle') {
    const text =
      evictions > 0
        ? `HTCondor evicted it from ${slot ?? 'its slot'}, and will start it again.`
        : `HTCondor has it queued as job ${jobId}.`;
    return { text, tone: 'info' };
  }
  if (status === 'removed') return { text: `It was removed in HTCondor (job ${jobId}).`, tone: 'info' };
  if (status === 'forgotten')
    return { text: `HTCondor no longer has job ${jobId}, and did not log its end.`, tone: 'warning' };
  if (status === 'running') {
    const isHeard = lead && !(lead.end && evictions >= condor.latestStart);
    const text = `HTCondor runs it on ${slot ?? 'a slot'} as job ${jobId}, and its starter has not reported. If the slot cannot reach the server, the record comes when the job ends.`;
    return isHeard ? undefined : { text, tone: 'info' };
  }
  if (hasEnd) return undefined;
  if (!lead) return { text: `It did not start on ${slot ?? 'its slot'}. ${lastWords}`.trim(), tone: 'critical' };
  return {
    text: `HTCondor says that job ${jobId} ended with status ${condor.exitCode}, and its starter has not reported the end.`,
    tone: 'warning',
  };
}

export function batchRunOf({ jobId, status, slot, evictions, hold, request }: CondorProgress): BatchRun {
  const facts = {
    State: jobId && status,
    'Ran on': slot,
    Evictions: evictions > 0 && String(evictions),
    'Hold reason': hold?.words,
  };
  return {
    ...{ title: 'HTCondor', jobId, request },
    facts: Object.entries(facts).flatMap(([name, text]) => (text ? { name, text } : [])),
  };
}

export const tracker: Tracker = {
  title: 'HTCondor',
  outcome,
  headline,
  join,
  quoted: ({ condor }) => condor?.lastWords,
};
