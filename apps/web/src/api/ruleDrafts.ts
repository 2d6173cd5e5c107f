// What the server makes of a rule's text. Each answer is filed under its question, so a late one is never shown.
import type { RuleCheck } from '@scansion/protocol';
import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import { postFor } from './request.ts';
import { useCommand } from './useCommand.ts';

const SAMPLE_MS = 1000;
const RETRY_MS = 3000;
const REPLAY_MS = 5000;
/** A longer job costs the server too much to replay over and over. */
const SHORT_JOB_SECONDS = 600;
const PASSING = { gcTime: 0, placeholderData: keepPreviousData };

export interface Checked extends RuleCheck {
  text: string;
}

export async function checkDraft(text: string, signal?: AbortSignal): Promise<Checked> {
  return { ...(await postFor(['drafts', 'check'], { text }, signal)), text };
}

export function useCheck(text: string) {
  return useQuery({
    ...PASSING,
    queryKey: ['check', text],
    queryFn: ({ signal }) => checkDraft(text, signal),
    refetchInterval: (query) => query.state.status === 'error' && RETRY_MS,
  });
}

interface Moment {
  text: string;
  job: string;
  atSeconds?: number;
}

/** The query client stops polling while the tab is hidden. */
export function useInspection(moment: Moment | null, isRunning: boolean) {
  const isLive = isRunning && moment?.atSeconds === undefined;
  return useQuery({
    ...PASSING,
    queryKey: ['inspection', moment, isLive],
    queryFn: moment ? ({ signal }) => postFor(['drafts', 'inspect'], moment, signal) : skipToken,
    refetchInterval: (query) => (query.state.status === 'error' ? RETRY_MS : isLive && SAMPLE_MS),
  });
}

export function useCapture() {
  return useCommand({ mutationFn: (moment: Moment) => postFor(['drafts', 'capture'], moment) });
}

/** `savedVersion` is not sent, but the answer depends on it. */
export function useReplay(request: { text: string; job?: string } | null, savedVersion: number | null) {
  return useQuery({
    ...PASSING,
    queryKey: ['replay', request, savedVersion],
    queryFn: request ? ({ signal }) => postFor(['drafts', 'replay'], request, signal) : skipToken,
    refetchInterval: ({ state }) => {
      const job = request?.job ? state.data?.jobs[0] : undefined;
      return job?.state === 'running' && job.wallSeconds < SHORT_JOB_SECONDS && REPLAY_MS;
    },
  });
}
