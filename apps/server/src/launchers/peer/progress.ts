// A job that may run in another domain. The peer that has it has the last word on its state.
import { ANYWHERE, type Job } from '@scansion/protocol';
import type { Outcome, Tracker } from '../../jobs/launcher-hooks.ts';
import type { Starter, StoredSubmission } from '../../store/records.ts';
import type { Report } from './messages.ts';

/** It is stored, so a change that old records do not satisfy needs a migration. */
export interface PeerProgress {
  /** The value of `--on`. */
  to: string;
  /**
   * The peer that it is sent to. That is committed first, and only a refusal of that peer's undoes it: one that is out
   * of touch may well be running the job.
   */
  name: string | null;
  /** Null until the peer has told of the job. */
  report: Pick<Report, 'id' | 'state' | 'exitCode' | 'headline'> | null;
  /** By peer, why it would not take the job. */
  refusals: Record<string, string>;
  /** Whether it was cancelled while the peer could not be told. */
  isGivenUp: boolean;
}

declare module '../../store/records.ts' {
  interface LauncherRecords {
    peer: PeerProgress;
  }
}

function outcome(own: Outcome, { peer, isCancelled, failure }: StoredSubmission): Outcome {
  const { state = 'queued', exitCode = null } = peer?.report ?? {};
  if (state !== 'queued' && state !== 'running') return { state, exitCode };
  if (failure) return { state: failure.exitCode ? 'failed' : 'lost', exitCode: failure.exitCode };
  if (isCancelled && (state === 'queued' || peer?.isGivenUp)) return { state: 'cancelled', exitCode: null };
  return { state: own.state === 'queued' ? 'queued' : state, exitCode: null };
}

function headline(
  { peer, failure, isCancelled }: StoredSubmission,
  lead: Starter | undefined,
): Job['headline'] | undefined {
  if (!peer) return undefined;
  const { name, to, report, isGivenUp } = peer;
  if (failure) return { text: failure.message, tone: failure.exitCode ? 'critical' : 'warning' };
  if (isCancelled && isGivenUp && !lead?.end) {
    return {
      text: `Cancelled here. If it runs at ${name}, it is ended once that server is in touch.`,
      tone: 'warning',
    };
  }
  if (isCancelled) return undefined;
  if (report?.headline) return { ...report.headline, text: `At ${name}: ${report.headline.text}` };
  if (lead) return undefined;
  return { text: name ? `On its way to ${name}.` : `Waiting for ${to === ANYWHERE ? 'a domain' : to}.`, tone: 'info' };
}

export const tracker: Tracker = {
  title: 'another domain',
  outcome,
  headline,
  retriesItself: true,
  quoted: ({ peer }) => peer?.report?.headline?.text,
};
