import type { IncomingMessage } from 'node:http';
import { parse } from 'cookie';

/** Browsers share cookies among the ports of a host, so two servers on it need two names. */
export function cookieName(request: IncomingMessage): string {
  // The port that the browser sees tells apart servers reached through tunnels too.
  return `scansion_${/:(\d+)$/.exec(request.headers.host ?? '')?.[1] ?? request.socket.localPort}`;
}

/** The token or ticket of a request. An Authorization header wins over the cookie, even a wrong one. */
export function secretOf(request: IncomingMessage): string | undefined {
  const { authorization = '', cookie = '' } = request.headers;
  return /^Bearer +(.+)$/i.exec(authorization)?.[1] ?? parse(cookie)[cookieName(request)];
}
