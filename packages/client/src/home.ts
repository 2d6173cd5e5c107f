// The files under SCANSION_HOME. Nothing is read from, or put in, a home that another user can write to.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { attempt } from '@scansion/procfs';
import { formatCommand, messageOf, Refusal } from '@scansion/protocol';
import { findExposure, findHome, makeTemporaryCache } from './home-folder.ts';

export const HOME = findHome();
let isTrusted = false;

/** The reason not to use the home, if there is one. */
export function checkHome(): Refusal | undefined {
  if (isTrusted) return undefined;
  // Until it exists, another user may be the one to make it.
  const exists = existsSync(HOME);
  const exposure = findExposure(HOME);
  isTrusted = exists && !exposure;
  if (!exposure) return undefined;
  const { cause, chmod } = exposure;
  const fix = chmod ? `Run \`${formatCommand(['chmod', ...chmod])}\`, or set` : 'Set';
  return new Refusal(
    'forbidden',
    `The home ${HOME} is refused: ${cause}. ${fix} SCANSION_HOME to a folder of your own.`,
  );
}

export const SPOOL_DIRECTORY = join(HOME, 'spool');
/** Its users can do without one that cannot be written to. */
export const CACHE_DIRECTORY = checkHome() ? (attempt(makeTemporaryCache) ?? devNull) : join(HOME, 'cache');
export const SERVER_LOG = join(HOME, 'server.log');

export function demandSafeHome(): void {
  const refusal = checkHome();
  if (refusal) throw refusal;
}

export function unwritableHome(error: unknown): Refusal {
  const fix = 'Set SCANSION_HOME to a folder that you can write to.';
  return new Refusal('unavailable', `Cannot write to ${HOME} (${messageOf(error)}). ${fix}`);
}

export function makeHome(): void {
  demandSafeHome();
  try {
    mkdirSync(SPOOL_DIRECTORY, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw unwritableHome(error);
  }
  demandSafeHome();
}

export function readHomeFile(name: string): string | undefined {
  if (checkHome() || !isTrusted) return undefined;
  return attempt(() => readFileSync(join(HOME, name), 'utf8').trim()) || undefined;
}

export function writeHomeFile(name: string, text: string): void {
  const path = join(HOME, name);
  try {
    writeFileSync(`${path}.new`, `${text}\n`, { mode: 0o600 });
    renameSync(`${path}.new`, path);
  } catch (error) {
    throw unwritableHome(error);
  }
}

export const readHomeToken = () => readHomeFile('token');
export const readLastPort = () => Number(readHomeFile('port')) || undefined;

/** How long and how much the store keeps. It is remembered, or a server that `run` starts would keep less. */
export function readKeeping() {
  return { days: Number(readHomeFile('keep-days')) || 30, mostBytes: Number(readHomeFile('max-disk')) || 10 * 2 ** 30 };
}

export function recordKeeping({ days, mostBytes }: ReturnType<typeof readKeeping>): void {
  writeHomeFile('keep-days', String(days));
  writeHomeFile('max-disk', String(mostBytes));
}
