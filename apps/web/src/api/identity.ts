import { type Identity, Refusal } from '@scansion/protocol';
import { useQuery } from '@tanstack/react-query';
import { use } from 'react';
import { PlaybackContext } from './playback.ts';
import { queryClient } from './queryClient.ts';
import { getUnless, post, remove } from './request.ts';

const queryKey = ['identity'];
/** Asking renews a viewer link's cookie, which would otherwise run out under a wall that nobody touches. */
const RENEW_MS = 3_600_000;

const fetchIdentity = () => getUnless<Identity>('unauthorized', ['me']);

/** Its data is null when nobody is signed in. */
export function useIdentity() {
  return useQuery({
    queryKey,
    queryFn: fetchIdentity,
    retryOnMount: false,
    refetchInterval: (query) => (query.state.status === 'error' ? 2000 : RENEW_MS),
    refetchIntervalInBackground: true,
  });
}

/** Nobody can change a job that is being played back. */
export function useCanOperate(): boolean {
  const isPlayed = use(PlaybackContext) !== null;
  return useIdentity().data?.role === 'operator' && !isPlayed;
}

export function useHidesCommands(): boolean {
  return useIdentity().data?.hidesCommands ?? false;
}

/** The page loads again, since its socket is still open under the old name. */
export async function signOut(): Promise<void> {
  await remove(['session']);
  window.location.reload();
}

export async function signIn(token: string): Promise<void> {
  await post(['session'], { token });
  const identity = await fetchIdentity();
  if (!identity) throw new Refusal('unauthorized', 'The browser dropped the cookie. Allow cookies for this site.');
  queryClient.setQueryData(queryKey, identity);
}

export function forgetIdentity(): void {
  queryClient.setQueryData(queryKey, null);
}
