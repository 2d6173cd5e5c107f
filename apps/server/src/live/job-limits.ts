// The server keeps each running job in memory, with the status of each of its starters.
import { type Identity, type JobIdentity, LIMITS, Refusal } from '@scansion/protocol';
import type { Ledger } from '../jobs/ledger.ts';
import type { JobRecord } from '../store/records.ts';

export function demandRoomForJob({ name }: Identity, ledger: Ledger, job: string): void {
  const most = LIMITS.runningJobsPerToken;
  if (ledger.running.size < most || ledger.active(job)) return;
  if ([...ledger.running.values()].filter(({ head }) => head.owner === name).length < most) return;
  const fix = 'Wait for some to end, or make another token with "scansion token create".';
  throw new Refusal('too-many', `The token "${name}" has ${most} jobs running. ${fix}`);
}

export function demandRoomForStarter({ starters }: JobRecord, { job, starter }: JobIdentity): void {
  if (starters.length < LIMITS.startersPerJob || starters.some(({ identity }) => identity.starter === starter)) return;
  throw new Refusal('too-large', `Job ${job} has ${LIMITS.startersPerJob} starters, which is the most. Watch fewer.`);
}
