// What Slurm's word adds to a starter's: how a job ended, and what to say of it. It is pure.
import { endingIn, explainReason, type Sighting } from '@scansion/pool/slurm';
import { type BatchRun, formatCommand, type Job, type SlurmRun } from '@scansion/protocol';
import type { Outcome, Tracker } from '../../jobs/launcher-hooks.ts';
import type { Starter, StoredSubmission } from '../../store/records.ts';

/** It is stored, so a change that old records do not satisfy needs a migration. */
export interface SlurmProgress extends SlurmRun {
  /** The nodes that stay excluded when the preference is given up. */
  unfit: string;
  /** Slurm's, for a job whose starter did not report its end. */
  exitCode: number | null;
  /** The end of the starter's standard error, once Slurm has ended the job. */
  lastWords: string;
  /** Whether Slurm has been asked why the job died of a signal. */
  isSettled: boolean;
}

declare module '../../store/records.ts' {
  interface LauncherRecords {
    /** Of the latest attempt. */
    slurm: SlurmProgress;
  }
}

/** Our own state, for a job that Slurm no longer lists. */
const FORGOTTEN = 'FORGOTTEN';
const [TERMINATED, KILLED] = [143, 137];

const ENDINGS: Record<string, { state: Job['state']; exitCode?: number; says?: string }> = {
  COMPLETED: { state: 'succeeded' },
  FAILED: { state: 'failed' },
  CANCELLED: { state: 'cancelled', says: 'It was cancelled in Slurm' },
  TIMEOUT: { state: 'failed', exitCode: TERMINATED, says: 'Slurm ended it at its time limit' },
  DEADLINE: { state: 'failed', exitCode: TERMINATED, says: 'Slurm ended it at its deadline' },
  PREEMPTED: { state: 'failed', exitCode: TERMINATED, says: 'Slurm ended it to make room for another job' },
  OUT_OF_MEMORY: { state: 'failed', exitCode: KILLED, says: 'Slurm ended it for using more memory than it had' },
  NODE_FAIL: { state: 'lost', says: 'Its node failed' },
  BOOT_FAIL: { state: 'lost', says: 'Its node did not boot' },
  [FORGOTTEN]: { state: 'lost' },
};
const FIXES: Record<string, string> = {
  TIMEOUT: 'Submit it again with a longer --time.',
  OUT_OF_MEMORY: 'Submit it again with more --memory.',
};

export const hasSlurmEnded = ({ state }: Pick<SlurmRun, 'state'>) => state !== null && state in ENDINGS;

/** Slurm ends a job with these signals, so such a death says nothing until Slurm has been asked. */
export function slurmOutcome(own: Outcome, { slurm, placement, isCancelled }: StoredSubmission): Outcome {
  if (!slurm || !placement) return own;
  const hasEnded = own.state !== 'queued' && own.state !== 'running';
  if (isCancelled && own.state !== 'succeeded' && (hasEnded || hasSlurmEnded(slurm)))
    return { ...own, state: 'cancelled' };
  const ending = ENDINGS[slurm.state ?? ''];
  if (ending?.says && !(slurm.state === 'OUT_OF_MEMORY' && own.exitCode !== null)) {
    return {
      state: ending.state,
      exitCode: ending.state === 'lost' ? null : own.exitCode || (ending.exitCode ?? own.exitCode),
    };
  }
  if (ending) return own.exitCode === null ? { state: ending.state, exitCode: slurm.exitCode } : own;
  const wasSignalled = own.state === 'failed' && (own.exitCode === TERMINATED || own.exitCode === KILLED);
  return wasSignalled && !slurm.isSettled ? { state: 'running', exitCode: null } : own;
}

/** `sighting` is undefined if Slurm does not list the job. */
export function advance(before: SlurmProgress, sighting: Sighting | undefined, stderr: string): SlurmProgress {
  if (hasSlurmEnded(before)) return before;
  const listed = sighting?.state ?? FORGOTTEN;
  // While Slurm clears up after a job, it does not say how the job ended.
  const state = (listed === FORGOTTEN || listed === 'COMPLETING' ? endingIn(stderr) : undefined) ?? listed;
  const isPending = state === 'PENDING';
  return {
    ...before,
    state,
    jobId: sighting?.jobId ?? before.jobId,
    partition: sighting?.partition ?? before.partition,
    node: (isPending ? null : sighting?.node) ?? before.node,
    reason: isPending ? (sighting?.reason ?? before.reason) : before.reason,
    exitCode: state === 'COMPLETED' ? 0 : state === 'FAILED' ? sighting?.exitCode || 1 : null,
    lastWords: state in ENDINGS ? stderr : '',
  };
}

/** Once every node that meets its requirements may run it. */
export function widened(slurm: SlurmProgress): SlurmProgress {
  const others = slurm.flags.filter((flag) => !flag.startsWith('--exclude='));
  return { ...slurm, preferred: null, flags: slurm.unfit ? [...others, `--exclude=${slurm.unfit}`] : others };
}

function waitingText({ jobId, state, reason, node }: SlurmRun): string {
  if (jobId === null) return 'On its way to Slurm.';
  if (state === null || state === 'PENDING') {
    return `Slurm has it queued as job ${jobId}${reason ? ` (${reason}). ${explainReason(reason)}` : '.'}`.trim();
  }
  return `Slurm runs it on ${node} as job ${jobId}, and its starter has not reported. If the node cannot reach the server, the record comes when the job ends.`;
}

/** Undefined where Slurm has nothing to add. */
export function slurmHeadline(
  { slurm, isCancelled, failure }: StoredSubmission,
  starter: Starter | undefined,
): Job['headline'] | undefined {
  const [hasStarter, hasEnd] = [starter !== undefined, typeof starter?.end?.exitCode === 'number'];
  if (!slurm || isCancelled || failure) return undefined;
  const { state, node, jobId, lastWords } = slurm;
  const ending = ENDINGS[state ?? ''];
  if (!ending) return hasStarter ? undefined : { text: waitingText(slurm), tone: 'info' };
  if (ending.says && !(state === 'OUT_OF_MEMORY' && hasEnd)) {
    const text = `${ending.says} (job ${jobId}${node ? ` on ${node}` : ''}: ${state}). ${FIXES[state ?? ''] ?? ''}`;
    return { text: text.trim(), tone: state === 'CANCELLED' ? 'info' : 'critical' };
  }
  if (hasEnd) return undefined;
  if (!hasStarter && state !== 'COMPLETED' && (node || lastWords)) {
    const guess = 'The nodes must see Scansion, Node and SCANSION_HOME at the same paths as the server does.';
    return { text: `It did not start on ${node ?? 'its node'}. ${lastWords || guess}`, tone: 'critical' };
  }
  const known = state === FORGOTTEN ? `no longer lists job ${jobId}` : `says that job ${jobId} is ${state}`;
  return { text: `Slurm ${known}, and its starter has not reported the end.`, tone: 'warning' };
}

export function runOf({ jobId, partition, flags, preferred, state, reason, node }: SlurmProgress): SlurmRun {
  return { jobId, partition, flags, preferred, state, reason, node };
}

export const tracker: Tracker = {
  title: 'Slurm',
  outcome: slurmOutcome,
  headline: slurmHeadline,
  quoted: ({ slurm }) => slurm?.lastWords,
};

export function batchRunOf({ jobId, state, reason, node, flags, preferred }: SlurmRun): BatchRun {
  const facts = {
    State: state,
    [state === 'PENDING' ? 'Waits for' : 'Waited for']: reason,
    'First offered to': preferred,
    'Ran on': node,
  };
  return {
    ...{ title: 'Slurm', jobId, request: [formatCommand(['sbatch', ...flags])] },
    facts: Object.entries(facts).flatMap(([name, text]) => (text ? { name, text } : [])),
  };
}
