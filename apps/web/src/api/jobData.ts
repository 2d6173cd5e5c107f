// The parts of a job that are too large to send each second, and are fetched when a view needs them.
import { isActive, type Job } from '@scansion/protocol';
import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import { get } from './request.ts';

/** A running job gains series as processes start and the search goes deeper. */
const SERIES_REFRESH_MS = 3000;
const RETRY_MS = 3000;

/** For a screen that needs only a job's name and state, and so does not watch it. */
export function useChosenJob(id: string | null) {
  return useQuery({
    queryKey: ['chosen', id],
    queryFn: id === null ? skipToken : () => get(['jobs', id]),
    gcTime: 0,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state: { data } }) => (!data || isActive(data)) && RETRY_MS,
  });
}

export function useSeriesList(job: Job) {
  const atSeconds = job.playback?.atSeconds;
  return useQuery({
    queryKey: ['series', job.id, atSeconds],
    queryFn: () => get(['jobs', job.id, 'series'], { atSeconds }),
    staleTime: 0,
    placeholderData: keepPreviousData,
    ...(job.playback && { gcTime: 0 }),
    refetchInterval: isActive(job) && !job.playback && SERIES_REFRESH_MS,
  });
}

export function useCallTree(job: string, profile: string) {
  return useQuery({
    queryKey: ['profile', job, profile],
    queryFn: () => get(['jobs', job, 'profiles', profile]),
  });
}

/** A job's model changes only as the job starts and ends. */
export function useNeeds({ id, state }: Job) {
  return useQuery({
    queryKey: ['needs', id, state],
    queryFn: () => get(['jobs', id, 'needs']),
    staleTime: 0,
    placeholderData: keepPreviousData,
    refetchInterval: (query) => query.state.status === 'error' && RETRY_MS,
  });
}
