import { Refusal, type SubmitRequest, type Submitted } from '@scansion/protocol';
import { keepPreviousData, skipToken, useMutation, useQuery } from '@tanstack/react-query';
import { post, postFor, remove } from './request.ts';

const DRY_RUN_REFRESH_MS = 2000;

export function useDrain(host: string) {
  return useMutation({ mutationFn: (on: boolean) => post(['hosts', host, 'drain'], { on }) });
}

export function useForget(host: string) {
  return useMutation({ mutationFn: () => remove(['hosts', host]) });
}

/** On every host, unless one is named. */
export function useRunBenchmarks(host?: string, on?: 'slurm') {
  return useMutation({ mutationFn: () => post(['benchmarks', 'run'], { host, on }) });
}

export function useNewAgentToken() {
  return useMutation({
    mutationFn: (name: string) => postFor<{ name: string; token: string }>(['tokens'], { name, role: 'agent' }),
    gcTime: 0,
  });
}

export function useSubmit() {
  return useMutation({ mutationFn: (request: SubmitRequest) => postFor<Submitted>(['jobs'], request) });
}

/** It follows the pool as that changes. A job that was refused is not tried again until it is edited, nor is Slurm asked again. */
export function useDryRun(request: SubmitRequest | null) {
  const mayPass = (error: Error | null) => !(error instanceof Refusal) || error.code === 'unavailable';
  return useQuery({
    queryKey: ['dry run', request],
    queryFn: request ? () => postFor<Submitted>(['jobs'], { ...request, dryRun: true }) : skipToken,
    gcTime: 0,
    placeholderData: request ? keepPreviousData : undefined,
    refetchInterval: (query) => request?.on !== 'slurm' && mayPass(query.state.error) && DRY_RUN_REFRESH_MS,
  });
}
