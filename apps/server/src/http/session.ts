// Signing in: a token or a link's ticket is traded for a session, which the page keeps and sends with each request.
import { SESSION_HEADER, SIGN_IN_FRAGMENT } from '@scansion/protocol';
import { signInSchema } from '@scansion/protocol/schemas';
import { HANDOVER_SECONDS } from '@scansion/protocol/ticket';
import type { Request, RequestHandler } from 'express';
import * as z from 'zod';
import { downloadScope, sessionScope } from '../access/credentials.ts';
import { type Holder, identityOf, type Tokens } from '../access/tokens.ts';
import type { Services } from '../services.ts';
import { route } from './route.ts';

const SESSION_SECONDS = 30 * 24 * 60 * 60;

const sessionFor = (holder: Holder, request: Request, tokens: Tokens) =>
  tokens.ticketFor(holder, SESSION_SECONDS, sessionScope(request.socket.localPort));

export const SESSION_ROUTES = [
  route({
    method: 'POST',
    path: '/session',
    summary: `Trade a token for a session, to send in the header ${SESSION_HEADER}`,
    permission: 'open',
    changes: false,
    body: { name: 'The sign-in', schema: signInSchema },
    handle({ body, request }, { tokens }) {
      const holder = tokens.identify(body.token.trim());
      return { ...identityOf(holder), session: sessionFor(holder, request, tokens) };
    },
  }),
  route({
    method: 'GET',
    path: '/me',
    summary: "Get the caller's name and role",
    permission: 'identify',
    changes: false,
    handle({ holder, request, response }, { tokens }) {
      // Nobody is at a wall to sign in again, so its page asks this now and then, and its session starts afresh.
      if (holder.role === 'viewer' && request.get(SESSION_HEADER)) {
        response.set(SESSION_HEADER, sessionFor(holder, request, tokens));
      }
      return identityOf(holder);
    },
  }),
  route({
    method: 'POST',
    path: '/downloads',
    summary: 'Get a ticket with which, for two minutes, GET PATH?ticket=… needs no header',
    permission: 'read',
    changes: false,
    body: { name: 'The download', schema: z.strictObject({ path: z.string().startsWith('/api/v1/') }) },
    handle: ({ holder, body }, { tokens }) => ({
      ticket: tokens.ticketFor(holder, HANDOVER_SECONDS, downloadScope(body.path)),
    }),
  }),
];

/**
 * Takes `?token=` out of a page's address, good or bad, so that it stays out of the browser's history. The page gets a
 * brief ticket in its place, in the fragment, which a browser sends to nobody.
 */
export function tradeLink({ tokens, basePath }: Services): RequestHandler {
  return (request, response, next) => {
    // Browsers may still hold a ticket in a cookie, and would go on sending it to other users' ports.
    for (const name of request.get('Cookie')?.match(/(?<=^|; )scansion_\d+(_viewer)?(?==)/g) ?? []) {
      response.clearCookie(name, { path: basePath || '/' });
    }
    const query = new URLSearchParams(/\?(.*)/.exec(request.originalUrl)?.[1]);
    const secret = query.get('token');
    if (secret === null) return next();
    const holder = tokens.find(secret);
    query.delete('token');
    // A browser reads a path that starts with two slashes as another host.
    const path = basePath + request.path.replace(/^[/\\]*/, '/');
    const fragment = holder ? `#${SIGN_IN_FRAGMENT}=${tokens.ticketFor(holder, HANDOVER_SECONDS)}` : '';
    response.set('Cache-Control', 'no-store').redirect((query.size > 0 ? `${path}?${query}` : path) + fragment);
  };
}
