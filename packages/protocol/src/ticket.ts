// A ticket stands in for a token until it expires. Links and browsers hold tickets, so that neither gives away
// the token. Revoking the token ends its tickets.
import { createHash, createHmac, timingSafeEqual } from 'node:crypto';

export const LINK_SECONDS = 24 * 60 * 60;
/** For a ticket that a browser uses at once. */
export const HANDOVER_SECONDS = 120;

/** A ticket ends with a little of its token's hash, so that a server with thousands need not try the key of each. */
const hintOf = (tokenHash: string) => tokenHash.slice(0, 3);

/** What the server keeps of a token. */
export function hashToken(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

export function makeTicket(tokenHash: string, expiresAtSeconds: number): string {
  const expiry = Math.floor(expiresAtSeconds).toString(36);
  return `${expiry}.${createHmac('sha256', tokenHash).update(expiry).digest('base64url').slice(0, 24)}${hintOf(tokenHash)}`;
}

/** When the ticket expires, in seconds since 1970. Undefined unless it was made from this token. */
export function ticketExpiry(tokenHash: string, ticket: string): number | undefined {
  if (!ticket.endsWith(hintOf(tokenHash))) return undefined;
  const expiresAtSeconds = Number.parseInt(ticket, 36);
  const [given, genuine] = [Buffer.from(ticket), Buffer.from(makeTicket(tokenHash, expiresAtSeconds))];
  return given.length === genuine.length && timingSafeEqual(given, genuine) ? expiresAtSeconds : undefined;
}
