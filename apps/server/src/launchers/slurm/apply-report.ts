// Commits what Slurm has said of one job.
import type { LaunchFiles } from '@scansion/agent/records';
import { endingIn, type Sighting } from '@scansion/pool/slurm';
import type { LaunchOrder, Match } from '@scansion/protocol';
import type { Draft } from '../../jobs/draft.ts';
import type { Ledger } from '../../jobs/ledger.ts';
import { currentStarters, outcomeOf } from '../../jobs/outcome.ts';
import { readMatch } from '../../store/read-matches.ts';
import type { Reader } from '../../store/transaction.ts';
import { entryOf } from '../orders.ts';
import { advance, type SlurmProgress } from './progress.ts';

/** Our ranking, with where the job really ran. */
export function placedOn(match: Match, node: string): Match {
  if (match.chosen !== null) return match;
  const [best] = match.hosts;
  const ours =
    best?.eligible && best.score !== match.hosts.find(({ name }) => name === node)?.score
      ? `, though ${best.name} ranked first`
      : '';
  return {
    ...match,
    chosen: node,
    outcome: 'placed',
    summary: `Slurm ran it on ${node}${ours}.${best?.eligible ? ` ${match.summary}` : ''}`,
  };
}

function take(draft: Draft, slurm: SlurmProgress): void {
  const { record } = draft;
  const wasRunning = outcomeOf(record).state === 'running';
  const isSettled = currentStarters(record).some(({ end, identity }) => end && !identity.guestOf);
  if (record.submission) record.submission.slurm = { ...slurm, isSettled };
  if (wasRunning) draft.endIfOver();
  draft.touch();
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
    const { key, id, submission } = draft.record;
    // An attempt that died of memory is ending by itself.
    if (!submission?.slurm || submission.placement?.starter !== order.starter) return true;
    const slurm = advance(submission.slurm, sighting, stderr);
    // Slurm drops a node that has failed from the job's list.
    slurm.node ??= currentStarters(draft.record)[0]?.identity.host ?? null;
    const attempt = submission.attempts.at(-1);
    if (slurm.node && attempt?.host === '') {
      attempt.host = slurm.node;
      submission.placement = { ...submission.placement, host: slurm.node };
      const ranking = await readMatch(reader, key);
      const match = ranking && placedOn(ranking, slurm.node);
      if (match) draft.addMatch(entryOf({ id, ...submission }, match), match);
    }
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
