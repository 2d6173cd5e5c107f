// Signing in: a token or a link's ticket is traded for a cookie, which holds a ticket and never the token.
import { parse, signInSchema } from '@scansion/protocol/schemas';
import { type CookieOptions, type Request, type RequestHandler, type Response, Router } from 'express';
import { cookieName, secretOf } from '../access/credentials.ts';
import { demand, type Permission } from '../access/roles.ts';
import type { Holder, Tokens } from '../access/tokens.ts';

const COOKIE_SECONDS = 30 * 24 * 60 * 60;
const COOKIE: CookieOptions = { httpOnly: true, sameSite: 'strict', path: '/' };

/** Who sent the request. Refuses unless their role has the permission. */
export function authorize(tokens: Tokens, request: Request, permission: Permission): Holder {
  const holder = tokens.identify(secretOf(request));
  demand(holder, permission);
  return holder;
}

export function sessionRoutes(tokens: Tokens): Router {
  return Router()
    .post('/session', (request, response) => {
      const holder = tokens.identify(parse(signInSchema, request.body, 'The sign-in').token.trim());
      setCookie(tokens, holder, request, response);
      response.json({ name: holder.name, role: holder.role });
    })
    .delete('/session', (request, response) => {
      response.clearCookie(cookieName(request), COOKIE).json({ ok: true });
    })
    .get('/me', (request, response) => {
      const { name, role } = tokens.identify(secretOf(request));
      response.json({ name, role });
    });
}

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
