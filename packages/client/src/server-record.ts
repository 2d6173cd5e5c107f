// The file by which commands find their home's server. Other machines may share the home, and see neither the server's
// process nor, on some file systems, the lock on its store. So the server keeps renewing the file while it lives.
import { rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { attempt, readIfAlive, readStat } from '@scansion/procfs';
import { formatCommand, Refusal } from '@scansion/protocol';
import { fileAgeSeconds } from '@scansion/starter/file-age';
import { HOME, readHomeFile, writeHomeFile } from './home.ts';

const NAME = 'server.json';
const LAPSE_SECONDS = 60;

interface ServerRecord {
  /** On its own machine. */
  url: string;
  /** For other machines, unless it listens on loopback. */
  sharedUrl?: string | undefined;
  host?: string;
  pid: number;
  /** Null where there is no /proc. */
  startTicks: number | null;
}

const readRecord = () => attempt((): ServerRecord => JSON.parse(readHomeFile(NAME) ?? ''));
const isHere = ({ host = hostname() }: ServerRecord) => host === hostname();

let own: ServerRecord | undefined;

function writeRecord(record: ServerRecord): void {
  const named = { ...record, host: hostname() };
  writeHomeFile(NAME, JSON.stringify(named));
  own = named;
}

const isOwn = ({ host, pid }: ServerRecord) => host === own?.host && pid === process.pid;

/** Only a server that holds the store calls this, so two that start at once cannot mix their files. */
export function recordServer(addresses: Pick<ServerRecord, 'url' | 'sharedUrl'>, port: number, token: string): void {
  writeHomeFile('token', token);
  writeHomeFile('port', String(port));
  writeRecord({ ...addresses, pid: process.pid, startTicks: readStat(process.pid)?.startTicks ?? null });
}

/** Answers with the host whose server has taken over, as one may while this one is stopped. */
export function renewRecord(): string | undefined {
  const record = readRecord();
  if (!record) return undefined;
  if (!isOwn(record)) return isHere(record) ? undefined : record.host;
  // A laptop's name may change with its network. Otherwise a byte is written over itself, which a full disk allows.
  attempt(() => (isHere(record) ? writeFileSync(join(HOME, NAME), '{', { flag: 'r+' }) : writeRecord(record)));
  return undefined;
}

export function forgetServer(): void {
  const record = readRecord();
  if (record && isOwn(record)) rmSync(join(HOME, NAME), { force: true });
}

/** This home's server, if it lives on this machine. Whoever took a dead server's port must not be sent its token. */
export function findServer(): ServerRecord | undefined {
  const record = readRecord();
  if (!record || !isHere(record)) return undefined;
  const { pid, startTicks } = record;
  return attempt(() => (startTicks === null ? process.kill(pid, 0) : readIfAlive({ pid, startTicks })))
    ? record
    : undefined;
}

/** Says how to reach this home's server, if it runs on another machine. One that `holdsStore` lives, however quiet. */
export function findServerElsewhere(holdsStore = false): Refusal | undefined {
  const record = readRecord();
  if (!record?.host || isHere(record)) return undefined;
  const ageSeconds = attempt(() => fileAgeSeconds(join(HOME, NAME))) ?? Infinity;
  if (Math.abs(ageSeconds) > LAPSE_SECONDS && !holdsStore) return undefined;
  const { host, sharedUrl } = record;
  const fromHere = sharedUrl
    ? `To use it from here, run \`export ${formatCommand([`SCANSION_URL=${sharedUrl}`])}\`.`
    : 'To use it from here too, run `scansion stop` there, and then `scansion serve --host 0.0.0.0`.';
  const there = `Log in there with \`${formatCommand(['ssh', host])}\`.`;
  const lapse =
    !holdsStore && ageSeconds > LAPSE_SECONDS / 4
      ? ' It has gone quiet, and counts as dead after a minute of that.'
      : '';
  return new Refusal('conflict', `The server of ${HOME} runs on ${host}. ${there} ${fromHere}${lapse}`);
}
