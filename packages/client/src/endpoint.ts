// Which server a command talks to, and with which token.
import { readdirSync } from 'node:fs';
import { Refusal } from '@scansion/protocol';
import type { Endpoint } from '@scansion/starter/dial';
import { checkHome, demandSafeHome, HOME, readHomeToken, SPOOL_DIRECTORY } from './home.ts';
import { findServer, findServerElsewhere } from './server-record.ts';
import { tell } from './terminal.ts';

export type { Endpoint };

export const givenToken = () => process.env.SCANSION_TOKEN?.trim() || undefined;

/** SCANSION_URL in one spelling, or null for this home's own server. */
export function givenUrl(): string | null {
  const text = process.env.SCANSION_URL?.trim();
  return text ? readUrl(text, 'SCANSION_URL') : null;
}

export function readUrl(text: string, source: string): string {
  const spelled = text.includes('://') ? text : `http://${text}`;
  const url = URL.canParse(spelled) ? new URL(spelled) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new Refusal('bad-input', `${source} is not an http or https address. Give one such as http://head:7717.`);
  }
  return url.origin + url.pathname.replace(/\/+$/, '');
}

export function locateServer(): Endpoint | undefined {
  const url = givenUrl() ?? findServer()?.url;
  return url === undefined ? undefined : { url, token: givenToken() ?? readHomeToken() ?? '' };
}

/** Why this home's server cannot be used or started from here, if it cannot. */
export const findObstacle = () => checkHome() ?? findServerElsewhere();

export function requireServer(): Endpoint {
  const endpoint = locateServer();
  if (!givenToken()) demandSafeHome();
  if (endpoint) return endpoint;
  throw (
    findObstacle() ?? new Refusal('unavailable', `No server is running for ${HOME}. Start one with: scansion serve`)
  );
}

const told = new Set<string>();

/** A server looks for leftovers again and again. */
function warn(message: string): void {
  if (!told.has(message)) tell(message);
  told.add(message);
}

/** Hands the server what starters of this home could not deliver before they ended. Never fails. */
export async function deliverLeftovers(endpoint: Endpoint, only?: string): Promise<void> {
  try {
    if (process.platform !== 'linux' || checkHome() || readdirSync(SPOOL_DIRECTORY).length === 0) return;
    const { deliverOrphans } = await import('@scansion/starter');
    const accepts = (url: string | null) => (url ?? findServer()?.url) === endpoint.url;
    await deliverOrphans(SPOOL_DIRECTORY, { endpoint, accepts, warn, only });
  } catch {
    // They stay in the spool for the next command.
  }
}
