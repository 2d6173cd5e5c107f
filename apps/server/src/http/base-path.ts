import type { Server as HttpServer, IncomingMessage } from 'node:http';

/**
 * Takes the base path off each request before the routes or the sockets see it, so call it once both are attached.
 * A request without it is served too, since a proxy may have taken it off already.
 */
export function stripBasePath(http: HttpServer, basePath: string): void {
  if (basePath === '') return;
  const strip = (request: IncomingMessage) => {
    const { url = '' } = request;
    const rest = url.slice(basePath.length);
    if (url.startsWith(basePath) && /^([/?]|$)/.test(rest)) request.url = rest.replace(/^\/?/, '/');
  };
  http.prependListener('request', strip).prependListener('upgrade', strip);
}
