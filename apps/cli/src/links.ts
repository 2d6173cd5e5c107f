// Links to the dashboard. Whoever reads one with a ticket is signed in, so what is printed has one only on a terminal.
import { isatty } from 'node:tty';
import type { Endpoint } from '@scansion/client/endpoint';
import { hashToken, LINK_SECONDS, makeTicket } from '@scansion/protocol/ticket';
import { isUnderScheduler } from './schedulers.ts';

export const [STDOUT, STDERR] = [1, 2];

/** It holds a ticket that expires, never the token. */
export function signInLink({ url, token }: Endpoint, path: string, lifeSeconds = LINK_SECONDS): string {
  const ticket = makeTicket(hashToken(token), Date.now() / 1000 + lifeSeconds);
  return `${url}${path}${path.includes('?') ? '&' : '?'}token=${ticket}`;
}

/** Schedulers and CI services may give a job a terminal, and keep all that is written to it. */
function isPrivate(fd: number): boolean {
  return isatty(fd) && !isUnderScheduler() && /^(|0|false)$/i.test(process.env.CI ?? '');
}

/** The link to write to this descriptor. Without a ticket, its page says to run `scansion open`. */
export function linkFor(fd: number, endpoint: Endpoint, path: string): string {
  return isPrivate(fd) ? signInLink(endpoint, path) : endpoint.url + path;
}
