// Several frames of a job cost far less together than one at a time. So with many jobs, those that nobody is waiting
// on send theirs in batches. The frames wait in the starter's spool.
import type { Snapshot } from './snapshot.ts';

const FEW_JOBS = 250;
const REST_MS = { perJob: 5, most: 3500 };

/** The most that an unwatched job's starter should wait before it sends again. */
export function restMsOf(snapshot: Snapshot | undefined, runningJobs: number): number | undefined {
  const isTuned = snapshot && (snapshot.job.auto || snapshot.job.actions.at(-1)?.verdict === 'pending');
  // The starters of one job are compared with each other, second by second.
  if (runningJobs <= FEW_JOBS || isTuned || (snapshot?.offsets.length ?? 1) > 1) return undefined;
  return Math.min(REST_MS.most, REST_MS.perJob * (runningJobs - FEW_JOBS));
}
