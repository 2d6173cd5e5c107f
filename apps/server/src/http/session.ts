// Signing in: a token or a link's ticket is traded for a cookie, which holds a ticket and never the token.
import { signInSchema } from '@scansion/protocol/schemas';
import type { CookieOptions, Request, RequestHandler, Response } from 'express';
import { cookieName } from '../access/credentials.ts';
import type { Holder, Tokens } from '../access/tokens.ts';
import { done, route } from './route.ts';

const COOKIE_SECONDS = 30 * 24 * 60 * 60;
const COOKIE: CookieOptions = { httpOnly: true, sameSite: 'strict', path: '/' };

export const SESSION_ROUTES = [
  route({
    method: 'POST',
    path: '/session',
    summary: 'Trade a token for a cookie',
    permission: 'open',
    changes: false,
    body: { name: 'The sign-in', schema: signInSchema },
    handle({ body, request, response }, { tokens }) {
      const holder = tokens.identify(body.token.trim());
      setCookie(tokens, holder, request, response);
      return { name: holder.name, role: holder.role };
    },
  }),
  route({
    method: 'DELETE',
    path: '/session',
    summary: 'Clear the cookie',
    permission: 'open',
    changes: false,
    handle: ({ request, response }) => done(response.clearCookie(cookieName(request), COOKIE)),
  }),
  route({
    method: 'GET',
    path: '/me',
    summary: "Get the caller's name and role",
    permission: 'identify',
    changes: false,
    handle: ({ holder: { name, role } }) => ({ name, role }),
  }),
];

/** Takes `?token=` out of a page's address, good or bad, so that it stays out of the browser's history. */
export function tradeLink(tokens: Tokens): RequestHandler {
  return (request, response, next) => {
    const query = new URLSearchParams(/\?(.*)/.exec(request.originalUrl)?.[1]);
    const secret = query.get('token');
    if (secret === null) return next();
    const holder = tokens.find(secret);
    if (holder) setCookie(tokens, holder, request, response);
    query.delete('token');
    // A browser reads a path that starts with two slashes as another host.
    const path = request.path.replace(/^[/\\]*/, '/');
    response.set('Cache-Control', 'no-store').redirect(query.size > 0 ? `${path}?${query}` : path);
  };
}

function setCookie(tokens: Tokens, holder: Holder, request: Request, response: Response): void {
  const secure = request.get('X-Forwarded-Proto') === 'https';
  const ticket = tokens.ticketFor(holder, COOKIE_SECONDS);
  response.cookie(cookieName(request), ticket, { ...COOKIE, secure, maxAge: COOKIE_SECONDS * 1000 });
}
