// Commits what Slurm has said of one job.

import type { LaunchFiles } from '@scansion/agent/records';
import { endingIn, type Sighting } from '@scansion/pool/slurm';
import type { LaunchOrder } from '@scansion/protocol';
import type { Draft } from '../../jobs/draft.ts';
import type { Ledger } from '../../jobs/ledger.ts';
import { currentStarters } from '../../jobs/outcome.ts';
import type { Reader } from '../../store/transaction.ts';
import { noteHost } from '../batch/attempts.ts';
import { advance, type SlurmProgress } from './progress.ts';

function take(draft: Draft, slurm: SlurmProgress): void {
  const isSettled = currentStarters(draft.record).some(({ end, identity }) => end && !identity.guestOf);
  draft.changeSubmission((submission) => {
    submission.slurm = { ...slurm, isSettled };
  });
}

/** Says whether the job is still wanted. */
export function hear(
  ledger: Ledger,
  reader: Reader,
  order: LaunchOrder,
  sighting: Sighting | undefined,
  stderr: string,
): Promise<boolean> {
  return ledger.edit(order.job, async (draft) => {
    const { submission } = draft.record;
    // An attempt that died of memory is ending by itself.
    if (!submission?.slurm || submission.placement?.starter !== order.starter) return true;
    const slurm = advance(submission.slurm, sighting, stderr);
    // Slurm drops a node that has failed from the job's list.
    slurm.node ??= currentStarters(draft.record)[0]?.identity.host ?? null;
    await noteHost(draft, 'slurm', slurm.node, reader);
    take(draft, slurm);
    return !submission.isCancelled && !submission.failure;
  });
}

/** A job that died of a signal does not wait for a Slurm that is away. */
export async function settle(ledger: Ledger, { job }: LaunchOrder, files: LaunchFiles): Promise<void> {
  if (ledger.running.get(job)?.openStarters.length !== 0) return;
  await ledger.edit(job, (draft) => {
    const slurm = draft.record.submission?.slurm;
    if (slurm) take(draft, { ...slurm, state: endingIn(files.readLastWords()) ?? slurm.state });
  });
}
