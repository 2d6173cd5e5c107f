// What a request shows to say who sent it. A cookie never counts, since a browser sends it to every port of a host.
import type { IncomingHttpHeaders } from 'node:http';
import { SESSION_HEADER } from '@scansion/protocol';
import type { Request } from 'express';
import type { Holder, Tokens } from './tokens.ts';

/** A page holds an operator's and a viewer link's. */
const MOST_SESSIONS = 2;

export interface Credential {
  secrets: string[];
  /** What its tickets were made for, if they are good for one thing only. */
  scope?: string;
}

/** Whoever takes the port of a stopped server gets what its pages send. The server then starts on another. */
export const sessionScope = (port: number | undefined) => `session ${port}`;

/** A browser saves a file by following an address, and can send no header with that. */
export const downloadScope = (path: string) => `download ${path}`;

export const bearerIn = ({ authorization = '' }: IncomingHttpHeaders) => /^Bearer +(.+)$/i.exec(authorization)?.[1];

export function sessionsIn(list: string, port: number | undefined): Credential {
  return { secrets: list.split(' ', MOST_SESSIONS).filter(Boolean), scope: sessionScope(port) };
}

/** A bearer token wins, even a wrong one. Pages leave that header to a proxy that asks for a password of its own. */
export function credentialOf(request: Request): Credential {
  const bearer = bearerIn(request.headers);
  if (bearer) return { secrets: [bearer] };
  const { ticket } = request.query;
  if (request.method === 'GET' && typeof ticket === 'string') {
    return { secrets: [ticket], scope: downloadScope(request.path) };
  }
  return sessionsIn(request.get(SESSION_HEADER) ?? '', request.socket.localPort);
}

export function findHolder({ secrets, scope }: Credential, tokens: Tokens): Holder | undefined {
  return secrets.map((secret) => tokens.find(secret, scope)).find(Boolean);
}

export function holderOf(credential: Credential, tokens: Tokens): Holder {
  return findHolder(credential, tokens) ?? tokens.identify(credential.secrets[0], credential.scope);
}
