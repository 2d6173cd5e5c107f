// Keeps other web sites out: Host stops DNS rebinding, and Origin stops a foreign page from sending requests.
import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { Refusal } from '@scansion/protocol';

/** Answers with the reason to turn a request away, if there is one. */
export type SiteCheck = (headers: IncomingHttpHeaders) => Refusal | undefined;

export function makeSiteCheck(listenHost: string, allowedHosts: string[], certifiedNames: string[] = []): SiteCheck {
  const known = new Set(['localhost', hostname(), listenHost, ...certifiedNames, ...allowedHosts].map(nameOf));
  const proxied = new Set(allowedHosts.map(nameOf));

  return ({ host = '', origin }) => {
    const name = nameOf(host);
    if (!name) return new Refusal('bad-input', 'The Host header is missing or malformed. Send the name of the server.');
    if (!known.has(name) && !isIP(name.replace(/^\[|\]$/g, ''))) {
      return new Refusal(
        'forbidden',
        `This server does not answer to the name "${name}". To allow it, run "scansion serve --allow-host ${name}".`,
      );
    }
    if (origin === undefined || isOwnOrigin(origin, host, proxied)) return undefined;
    return new Refusal(
      'forbidden',
      `A page from ${origin.slice(0, 200)} may not use this server. Open the dashboard at the server's own address, ` +
        'or name a proxy with "scansion serve --allow-host NAME".',
    );
  };
}

function isOwnOrigin(origin: string, host: string, proxied: Set<string | undefined>): boolean {
  const page = parseUrl(origin);
  if (!page || !/^https?:$/.test(page.protocol)) return false;
  // The port counts, because another port of a host may be another user's.
  if (page.host === parseUrl(`${page.protocol}//${host}`)?.host) return true;
  // A proxy may replace Host, or drop its port.
  const asked = parseUrl(`http://${host}`);
  return proxied.has(nameOf(page.host)) && (asked?.hostname !== page.hostname || asked.port === '');
}

function nameOf(host: string): string | undefined {
  return parseUrl(`http://${host}`)?.hostname.replace(/\.$/, '');
}

function parseUrl(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}
