// The page's sign-ins. They are in its own storage, which a browser keeps apart by port, as it does not keep cookies.
import { SIGN_IN_FRAGMENT } from '@scansion/protocol';
import { BASE_PATH } from './urls.ts';

/**
 * A viewer's session has a slot of its own, so that opening a viewer link never replaces an operator's sign-in.
 * `offered` is the ticket of a link that was followed, until the server has said whose it is.
 */
type Slot = 'main' | 'viewer' | 'offered';

/** Where storage is forbidden or full, a sign-in lasts as long as the page. */
const unstored = new Map<Slot, string | null>();

/** Several servers may share an origin, under base paths of their own. */
const keyOf = (slot: Slot) => `scansion-session ${BASE_PATH} ${slot}`;

export function readSlot(slot: Slot): string | null {
  try {
    return unstored.get(slot) ?? localStorage.getItem(keyOf(slot));
  } catch {
    return null;
  }
}

export function writeSlot(slot: Slot, value: string | null): void {
  try {
    if (value === null) localStorage.removeItem(keyOf(slot));
    else localStorage.setItem(keyOf(slot), value);
    unstored.delete(slot);
  } catch {
    unstored.set(slot, value);
  }
}

/** The server goes by the first that is good. */
export const listSessions = () => [readSlot('main'), readSlot('viewer')].filter(Boolean).join(' ');

/** Call this before the router reads the address. */
export function takeOffer(): void {
  const { pathname, search, hash } = window.location;
  const ticket = new URLSearchParams(hash.slice(1)).get(SIGN_IN_FRAGMENT);
  if (ticket === null) return;
  writeSlot('offered', ticket);
  window.history.replaceState(null, '', pathname + search);
}
