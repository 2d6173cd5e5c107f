// Signing in: a token or a link's ticket is traded for a cookie, which holds a ticket and never the token.
import { signInSchema } from '@scansion/protocol/schemas';
import type { CookieOptions, Request, RequestHandler, Response } from 'express';
import { cookieNames, cookiesOf } from '../access/credentials.ts';
import { type Holder, identityOf } from '../access/tokens.ts';
import type { Services } from '../services.ts';
import { doneAnswer, identityAnswer } from './answers.ts';
import { done, route } from './route.ts';

const COOKIE_SECONDS = 30 * 24 * 60 * 60;
const cookieOptions = ({ basePath }: Services): CookieOptions => ({
  httpOnly: true,
  sameSite: 'strict',
  path: basePath || '/',
});

export const SESSION_ROUTES = [
  route({
    method: 'POST',
    path: '/session',
    summary: 'Trade a token for a cookie',
    permission: 'open',
    changes: false,
    body: { name: 'The sign-in', schema: signInSchema },
    answer: identityAnswer,
    handle({ body, request, response }, services) {
      const holder = services.tokens.identify(body.token.trim());
      setCookie(services, holder, request, response);
      // Unlike following a link, signing in is meant to change who one is.
      if (holder.role === 'viewer' && cookiesOf(request).main)
        response.clearCookie(cookieNames(request).main, cookieOptions(services));
      return identityOf(holder);
    },
  }),
  route({
    method: 'DELETE',
    path: '/session',
    summary: "Clear the cookie. A viewer link's cookie that it stood in front of then counts",
    permission: 'open',
    changes: false,
    answer: doneAnswer,
    handle({ request, response }, services) {
      const { main, viewer } = cookieNames(request);
      if (!services.tokens.find(cookiesOf(request).main)) response.clearCookie(viewer, cookieOptions(services));
      return done(response.clearCookie(main, cookieOptions(services)));
    },
  }),
  route({
    method: 'GET',
    path: '/me',
    summary: "Get the caller's name and role",
    permission: 'identify',
    changes: false,
    answer: identityAnswer,
    handle({ holder, request, response }, services) {
      // Nobody is at a wall to sign in again, so its page asks this now and then, and its cookie starts afresh.
      const isByLink = holder.role === 'viewer' && services.tokens.find(cookiesOf(request).viewer) === holder;
      if (isByLink) setCookie(services, holder, request, response);
      return identityOf(holder);
    },
  }),
];

/** Takes `?token=` out of a page's address, good or bad, so that it stays out of the browser's history. */
export function tradeLink(services: Services): RequestHandler {
  return (request, response, next) => {
    const query = new URLSearchParams(/\?(.*)/.exec(request.originalUrl)?.[1]);
    const secret = query.get('token');
    if (secret === null) return next();
    const holder = services.tokens.find(secret);
    if (holder) setCookie(services, holder, request, response);
    query.delete('token');
    // A browser reads a path that starts with two slashes as another host.
    const path = services.basePath + request.path.replace(/^[/\\]*/, '/');
    response.set('Cache-Control', 'no-store').redirect(query.size > 0 ? `${path}?${query}` : path);
  };
}

function setCookie(services: Services, holder: Holder, request: Request, response: Response): void {
  const secure = request.get('X-Forwarded-Proto') === 'https';
  const ticket = services.tokens.ticketFor(holder, COOKIE_SECONDS);
  const name = cookieNames(request)[holder.role === 'viewer' ? 'viewer' : 'main'];
  response.cookie(name, ticket, { ...cookieOptions(services), secure, maxAge: COOKIE_SECONDS * 1000 });
}
