import { type ClusterName, type Host, Refusal, type SubmitRequest } from '@scansion/protocol';
import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import { post, postFor, remove } from './request.ts';
import { useCommand } from './useCommand.ts';

const DRY_RUN_REFRESH_MS = 2000;

export function useDrain({ name, state, draining }: Host) {
  return useCommand({ mutationFn: (on: boolean) => post(['hosts', name, 'drain'], { on }) }, `${state} ${draining}`);
}

export function useForget({ name, state, jobs }: Host) {
  return useCommand({ mutationFn: () => remove(['hosts', name]) }, `${state} ${jobs.length}`);
}

/** On every host, unless one is named. */
export function useRunBenchmarks(host?: string, on?: ClusterName) {
  return useCommand({ mutationFn: () => post(['benchmarks', 'run'], { host, on }) });
}

export function useNewAgentToken() {
  return useCommand({
    mutationFn: (name: string) => postFor(['tokens'], { name, role: 'agent' }),
    gcTime: 0,
  });
}

export function useSubmit() {
  return useCommand({ mutationFn: (request: SubmitRequest) => postFor(['jobs'], request) });
}

/** It follows the pool as that changes. A job that was refused is not tried again until it is edited, nor is any other launcher asked again. */
export function useDryRun(request: SubmitRequest | null) {
  const mayPass = (error: Error | null) => !(error instanceof Refusal) || error.code === 'unavailable';
  return useQuery({
    queryKey: ['dry run', request],
    queryFn: request ? () => postFor(['jobs'], { ...request, dryRun: true }) : skipToken,
    gcTime: 0,
    placeholderData: request ? keepPreviousData : undefined,
    refetchInterval: (query) => (request?.on ?? 'pool') === 'pool' && mayPass(query.state.error) && DRY_RUN_REFRESH_MS,
  });
}

export function useRerun(job: string) {
  return useCommand({ mutationFn: () => postFor(['jobs', job, 'rerun'], { fix: true }) });
}
