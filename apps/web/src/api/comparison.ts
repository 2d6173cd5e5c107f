import { isActive } from '@scansion/protocol';
import { skipToken, useQuery } from '@tanstack/react-query';
import { get } from './request.ts';

const REFRESH_MS = 2000;

/** Its data's `id` is null if the job is the first of its name. */
export function usePreviousRun(job: string | undefined) {
  return useQuery({
    queryKey: ['previous', job],
    queryFn: job === undefined ? skipToken : () => get(['jobs', job, 'previous']),
    gcTime: 0,
  });
}

/** It follows a run that has not ended. */
export function useComparison(a: string | undefined, b: string | undefined) {
  return useQuery({
    queryKey: ['comparison', a, b],
    queryFn: a && b ? () => get(['jobs', b, 'compare', a]) : skipToken,
    gcTime: 0,
    refetchInterval: ({ state: { data } }) => Boolean(data && (isActive(data.a) || isActive(data.b))) && REFRESH_MS,
  });
}

/** Its link is printed before its first run is known, so it is also asked for while it is not found. */
export function useSweep(id: string) {
  return useQuery({
    queryKey: ['sweep', id],
    queryFn: () => get(['sweeps', id]),
    refetchInterval: ({ state: { data } }) => (!data || data.doneRuns < data.plannedRuns) && REFRESH_MS,
  });
}
