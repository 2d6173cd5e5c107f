// The files under SCANSION_HOME by which commands find their server.
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { attempt, readIfAlive, readStat } from '@scansion/procfs';
import { messageOf, Refusal } from '@scansion/protocol';
import type { Keeping } from '@scansion/server';

export const HOME = resolve(process.env.SCANSION_HOME || join(homedir(), '.scansion'));
export const SPOOL_DIRECTORY = join(HOME, 'spool');
export const CACHE_DIRECTORY = join(HOME, 'cache');
export const SERVER_LOG = join(HOME, 'server.log');

interface ServerRecord {
  url: string;
  pid: number;
  /** Null where there is no /proc. */
  startTicks: number | null;
}

export function unwritableHome(error: unknown): Refusal {
  const fix = 'Set SCANSION_HOME to a folder that you can write to.';
  return new Refusal('unavailable', `Cannot write to ${HOME} (${messageOf(error)}). ${fix}`);
}

export function makeHome(): void {
  try {
    mkdirSync(SPOOL_DIRECTORY, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw unwritableHome(error);
  }
}

const read = (name: string) => attempt(() => readFileSync(join(HOME, name), 'utf8').trim()) || undefined;

function write(name: string, text: string): void {
  const path = join(HOME, name);
  try {
    writeFileSync(`${path}.new`, `${text}\n`, { mode: 0o600 });
    renameSync(`${path}.new`, path);
  } catch (error) {
    throw unwritableHome(error);
  }
}

export const readHomeToken = () => read('token');
export const readLastPort = () => Number(read('port')) || undefined;

/** How long and how much the store keeps. It is remembered, or a server that `run` starts would keep less. */
export function readKeeping(): Keeping {
  return { days: Number(read('keep-days')) || 30, mostBytes: Number(read('max-disk')) || 10 * 2 ** 30 };
}

export function recordKeeping({ days, mostBytes }: Keeping): void {
  write('keep-days', String(days));
  write('max-disk', String(mostBytes));
}

/** Only a server that holds the store calls this, so two that start at once cannot mix their files. */
export function recordServer(url: string, port: number, token: string): void {
  const record: ServerRecord = { url, pid: process.pid, startTicks: readStat(process.pid)?.startTicks ?? null };
  write('token', token);
  write('port', String(port));
  write('server.json', JSON.stringify(record));
}

export function forgetServer(): void {
  if (findServer()?.pid === process.pid) rmSync(join(HOME, 'server.json'), { force: true });
}

/** This home's server, if it lives. Whoever took a dead server's port must not be sent its token. */
export function findServer(): ServerRecord | undefined {
  try {
    const record: ServerRecord = JSON.parse(read('server.json') ?? '');
    const { pid, startTicks } = record;
    return (startTicks === null ? process.kill(pid, 0) : readIfAlive({ pid, startTicks })) ? record : undefined;
  } catch {
    return undefined;
  }
}
