// What every launcher makes of a job as it sends it to a host.
import { randomBytes } from 'node:crypto';
import type { Errand } from '@scansion/pool/domains';
import type { Waiting } from '@scansion/pool/match';
import type { Job, JobSpec, LaunchOrder, Match, MatchEntry, Resources } from '@scansion/protocol';
import type { Ledger } from '../jobs/ledger.ts';
import type { Placement, StoredSubmission } from '../store/records.ts';

/** A launcher's listings are searched for ids of just this form. */
export const newStarterId = () => randomBytes(8).toString('hex');

/** A stored job, as it is asked for again. */
export const errandOf = (id: string, pool: StoredSubmission): Errand => ({
  id,
  ...pool,
  sentBytes: pool.files?.sentBytes ?? 0,
});

export function entryOf({ id, spec, allocation }: Waiting, { chosen, outcome, summary, funnel, at }: Match) {
  return { job: id, name: spec.name, allocation, chosen, outcome, summary, funnel, at };
}

export function orderFor(
  id: string,
  spec: JobSpec,
  { from, files }: Pick<StoredSubmission, 'from' | 'files'>,
  placement: Pick<Placement, 'starter' | 'cards' | keyof Resources>,
): LaunchOrder {
  const {
    name,
    command,
    labels,
    directory,
    auto,
    tools,
    env,
    knobs,
    cores: askedCores,
    memoryBytes: askedBytes,
  } = spec;
  const { starter, cores, memoryBytes } = placement;
  const path = directory ?? from;
  return {
    ...{ job: id, starter, name, command, labels, cores, auto, tools, env, knobs },
    tasks: spec.tasks,
    cards: placement.cards,
    files: files && { directory: files.directory, sentBytes: files.sentBytes, fetch: spec.fetch ?? [] },
    directory: path === null ? null : { path },
    limits: { cores: askedCores === null ? null : cores, memoryBytes: askedBytes === null ? null : memoryBytes },
  };
}

/** For a job that waits in a queue that is not the pool's. */
export function waitingEntryOf({ id, name, headline, submission }: Job): Omit<MatchEntry, 'state'>[] {
  if (!submission) return [];
  const { allocation, submittedAt: at } = submission;
  return [{ job: id, name, allocation, chosen: null, outcome: 'waiting', summary: headline.text, funnel: [], at }];
}

/** It has not started, and never will. */
export function failJob(ledger: Ledger, id: string, message: string): Promise<void> {
  return ledger.edit(id, (draft) =>
    draft.changeSubmission((submission) => {
      submission.failure = { exitCode: 126, message };
    }),
  );
}
