import { formatBytes, type JobEvent } from '@scansion/protocol';
import type { Starter, StoredSubmission } from '../store/records.ts';

const MOST_ATTEMPTS = 5;

/**
 * Puts a job that died of memory back in the queue, with twice as much and all else the same, if it may have that.
 * Answers with what to record.
 */
export function retryWithMore(submission: StoredSubmission, host: string, peakBytes: number): JobEvent | undefined {
  const { placement, attempts, allocation } = submission;
  const attempt = attempts.at(-1);
  if (!attempt || !placement) return undefined;
  attempt.diedOfMemory = true;
  attempt.host ||= host;
  // Under a limit, a peak above it is made of pages that the job shares with others.
  const hadBytes = Math.max(placement.memoryBytes, attempt.enforced?.memory ? 0 : peakBytes);
  const memoryBytes = Math.min(2 * hadBytes, placement.mostMemoryBytes);
  const death = `It died of memory on ${host}, with ${formatBytes(placement.memoryBytes || hadBytes)}.`;
  const told = (sequel = ''): JobEvent => ({ kind: 'out-of-memory', text: `${death} ${sequel}`.trimEnd() });
  if (submission.isCancelled) return told();
  if (memoryBytes <= placement.memoryBytes) return told('No host offers more.');
  if (attempts.filter(({ wasEvicted }) => !wasEvicted).length >= MOST_ATTEMPTS)
    return told(`That was the last of ${MOST_ATTEMPTS} attempts.`);
  submission.allocation = { ...allocation, memoryBytes, memoryFrom: 'retry' };
  submission.placement = null;
  return told(`It is queued again with ${formatBytes(memoryBytes)}.`);
}

/** Call it when a starter has ended, in case the kernel killed its job for lack of memory. */
export function retryIfShort(submission: StoredSubmission, { identity, end, status }: Starter): JobEvent | undefined {
  if (!end?.outOfMemory || end.cancelled || submission.placement?.starter !== identity.starter) return undefined;
  return retryWithMore(submission, identity.host, status.totals?.peakMemoryBytes ?? 0);
}
