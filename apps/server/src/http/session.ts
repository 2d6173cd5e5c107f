// Signing in: a token or a link's ticket is traded for a cookie, which holds a ticket and never the token.
import { signInSchema } from '@scansion/protocol/schemas';
import type { CookieOptions, Request, RequestHandler, Response } from 'express';
import { cookieNames, cookiesOf } from '../access/credentials.ts';
import { type Holder, identityOf, type Tokens } from '../access/tokens.ts';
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
      // Unlike following a link, signing in is meant to change who one is.
      if (holder.role === 'viewer' && cookiesOf(request).main) response.clearCookie(cookieNames(request).main, COOKIE);
      return identityOf(holder);
    },
  }),
  route({
    method: 'DELETE',
    path: '/session',
    summary: "Clear the cookie. A viewer link's cookie that it stood in front of then counts",
    permission: 'open',
    changes: false,
    handle({ request, response }, { tokens }) {
      const { main, viewer } = cookieNames(request);
      if (!tokens.find(cookiesOf(request).main)) response.clearCookie(viewer, COOKIE);
      return done(response.clearCookie(main, COOKIE));
    },
  }),
  route({
    method: 'GET',
    path: '/me',
    summary: "Get the caller's name and role",
    permission: 'identify',
    changes: false,
    handle({ holder, request, response }, { tokens }) {
      // Nobody is at a wall to sign in again, so its page asks this now and then, and its cookie starts afresh.
      const isByLink = holder.role === 'viewer' && tokens.find(cookiesOf(request).viewer) === holder;
      if (isByLink) setCookie(tokens, holder, request, response);
      return identityOf(holder);
    },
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
  const name = cookieNames(request)[holder.role === 'viewer' ? 'viewer' : 'main'];
  response.cookie(name, ticket, { ...COOKIE, secure, maxAge: COOKIE_SECONDS * 1000 });
}
