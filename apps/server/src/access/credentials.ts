import type { IncomingMessage } from 'node:http';
import { parse } from 'cookie';
import type { Holder, Tokens } from './tokens.ts';

/**
 * A viewer's ticket has a cookie of its own, so that opening a viewer link never replaces an operator's sign-in. The
 * server could not check first: a link that is followed from another site comes without any cookie.
 */
export function cookieNames(request: IncomingMessage): { main: string; viewer: string } {
  // Browsers share cookies among the ports of a host. The port that the browser sees tells apart tunnels too.
  const main = `scansion_${/:(\d+)$/.exec(request.headers.host ?? '')?.[1] ?? request.socket.localPort}`;
  return { main, viewer: `${main}_viewer` };
}

export function cookiesOf(request: IncomingMessage): { main: string | undefined; viewer: string | undefined } {
  const [cookies, names] = [parse(request.headers.cookie ?? ''), cookieNames(request)];
  return { main: cookies[names.main], viewer: cookies[names.viewer] };
}

/** Who sent the request. An Authorization header wins over the cookies, even a wrong one. */
export function holderOf(request: IncomingMessage, tokens: Tokens): Holder {
  return tokens.identify(secretOf(request, tokens));
}

export function secretOf(request: IncomingMessage, tokens: Tokens): string | undefined {
  const bearer = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
  if (bearer) return bearer;
  const { main, viewer } = cookiesOf(request);
  return tokens.find(main) ? main : (viewer ?? main);
}
