import { formatBytes, type JobEvent } from '@scansion/protocol';
import type { Starter, StoredSubmission } from '../store/records.ts';

const MOST_ATTEMPTS = 5;

/**
 * Call it when a starter has ended. If the kernel killed its job for lack of memory, the job goes back in the queue
 * with twice as much and all else the same. Answers with what to record of that.
 */
export function retryIfShort(submission: StoredSubmission, { identity, end, status }: Starter): JobEvent | undefined {
  const { placement, attempts, allocation } = submission;
  const attempt = attempts.at(-1);
  if (!end?.outOfMemory || end.cancelled || !attempt || placement?.starter !== identity.starter) return undefined;
  attempt.diedOfMemory = true;
  attempt.host ||= identity.host;
  // Under a limit, a peak above it is made of pages that the job shares with others.
  const peakBytes = attempt.enforced?.memory ? 0 : (status.totals?.peakMemoryBytes ?? 0);
  const hadBytes = Math.max(placement.memoryBytes, peakBytes);
  const memoryBytes = Math.min(2 * hadBytes, placement.mostMemoryBytes);
  const death = `It died of memory on ${identity.host}, with ${formatBytes(placement.memoryBytes || hadBytes)}.`;
  const told = (sequel = ''): JobEvent => ({ kind: 'out-of-memory', text: `${death} ${sequel}`.trimEnd() });
  if (submission.isCancelled) return told();
  if (memoryBytes <= placement.memoryBytes) return told('No host offers more.');
  if (attempts.length >= MOST_ATTEMPTS) return told(`That was the last of ${MOST_ATTEMPTS} attempts.`);
  submission.allocation = { ...allocation, memoryBytes, memoryFrom: 'retry' };
  submission.placement = null;
  return told(`It is queued again with ${formatBytes(memoryBytes)}.`);
}
