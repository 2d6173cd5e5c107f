import { type Identity, Refusal } from '@scansion/protocol';
import { useQuery } from '@tanstack/react-query';
import { use } from 'react';
import { PlaybackContext } from './playback.ts';
import { queryClient } from './queryClient.ts';
import { getUnless, postFor } from './request.ts';
import { readSlot, takeOffer, writeSlot } from './sessions.ts';

const queryKey = ['identity'];
/** Asking renews a viewer link's session, which would otherwise run out under a wall that nobody touches. */
const RENEW_MS = 3_600_000;

takeOffer();

async function startSession(token: string): Promise<Identity> {
  const { session, ...identity } = await postFor(['session'], { token });
  writeSlot(identity.role === 'viewer' ? 'viewer' : 'main', session);
  return identity;
}

async function acceptOffer(ticket: string): Promise<void> {
  await startSession(ticket).catch((error) => {
    // A ticket that is no good changes nothing. One that the server did not get is tried again.
    if (!(error instanceof Refusal) || ['unavailable', 'too-many'].includes(error.code)) throw error;
  });
  if (readSlot('offered') === ticket) writeSlot('offered', null);
}

async function fetchIdentity(): Promise<Identity | null> {
  const offered = readSlot('offered');
  if (offered !== null) await acceptOffer(offered);
  return getUnless('unauthorized', ['me']);
}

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

/** A viewer link's session then counts. The page loads again, since its socket is still open under the old name. */
export function signOut(): void {
  writeSlot('main', null);
  window.location.reload();
}

export async function signIn(token: string): Promise<void> {
  const identity = await startSession(token);
  // Unlike following a link, signing in is meant to change who one is.
  if (identity.role === 'viewer') writeSlot('main', null);
  queryClient.setQueryData(queryKey, identity);
}

export function forgetIdentity(): void {
  queryClient.setQueryData(queryKey, null);
}
