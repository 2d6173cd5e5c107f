// Delivers the spools that outlived their starters. A damaged one is put aside, and never changed or removed.
import { closeSync, fstatSync, openSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '@scansion/procfs';
import { formatCount, Refusal } from '@scansion/protocol';
import { fileAgeSeconds } from '../file-age.ts';
import { tryLock } from '../process/libc.ts';
import type { Endpoint } from './dial.ts';
import { damagedPath, SILENT_SUFFIX } from './file-faults.ts';
import { Recording } from './recording.ts';
import { SPOOL_SUFFIX } from './spool-file.ts';
import { looksClosed, readWriterState } from './writer.ts';

/** A starter writes every second. After this long the server, too, shows a job that it has not heard of as lost. */
const SILENT_SECONDS = 3600;
const KEEP_SILENT_MS = 30 * 24 * 3600 * 1000;

const isSilent = (path: string) => (attempt(() => fileAgeSeconds(path)) ?? 0) > SILENT_SECONDS;

export interface OrphanOptions {
  endpoint: Endpoint;
  /** Whether a spool with this `url` is meant for the endpoint. */
  accepts(url: string | null): boolean;
  warn(message: string): void;
  /** The name of the one spool to deliver, without waiting for its job's other starters. */
  only?: string | undefined;
}

/** Does the work only if none of the files is in use, by its starter or by another who delivers it. */
async function whileLocked(paths: string[], work: () => Promise<void> | void): Promise<void> {
  const fds: number[] = [];
  const lock = (path: string) => {
    try {
      const fd = openSync(path, 'r+');
      fds.push(fd);
      return tryLock(fd) && fstatSync(fd).nlink > 0;
    } catch {
      return false;
    }
  };
  try {
    if (paths.every(lock)) await work();
  } finally {
    for (const fd of fds) closeSync(fd);
  }
}

function putAside(path: string): string {
  const aside = damagedPath(path);
  renameSync(path, aside);
  return aside;
}

function open(path: string): Recording | Refusal {
  try {
    return new Recording(path);
  } catch (error) {
    return error as Refusal;
  }
}

/** It is read again under the lock, since a live starter may have been writing its header. */
function refuse(path: string, warn: OrphanOptions['warn']): Promise<void> {
  return whileLocked([path], () => {
    const fault = open(path);
    if (!(fault instanceof Refusal)) return;
    if (fault.code !== 'bad-input') return warn(fault.message);
    // Another node's first write may take a while to show here.
    if (!attempt(() => looksClosed(path)) && !isSilent(path)) return;
    warn(`A spool's first line is damaged, so its job cannot be delivered. It is kept as ${putAside(path)}.`);
  });
}

async function deliver(spools: Recording[], { endpoint, warn }: OrphanOptions): Promise<void> {
  const { sendBacklog } = await import('./backlog.ts');
  await sendBacklog(spools, endpoint, true);
  for (const { path, damagedLines, header } of spools) {
    const damage = `The spool of job ${header.identity.job} has ${formatCount(damagedLines, 'damaged line')}.`;
    if (damagedLines > 0) warn(`${damage} The rest was delivered, and the file is kept as ${putAside(path)}.`);
    else rmSync(path, { force: true });
  }
}

/** Its job is shown as lost, and is given no end: if the starter was only stopped, it can still complete the record. */
async function deliverSilent(spools: Recording[], { endpoint }: OrphanOptions): Promise<void> {
  const { sendBacklog } = await import('./backlog.ts');
  await sendBacklog(spools, endpoint, false);
  for (const { path, hasEnd, damagedLines } of spools) {
    if (hasEnd && damagedLines === 0) rmSync(path, { force: true });
    else attempt(() => renameSync(path, path + SILENT_SUFFIX));
  }
}

async function deliverJob(spools: Recording[], options: OrphanOptions): Promise<void> {
  const paths = spools.map(({ path }) => path);
  const states = spools.map(({ path, header }) => attempt(() => readWriterState(path, header)) ?? 'alive');
  if (states.includes('alive')) return;
  const unknown = paths.filter((_, at) => states[at] === 'unknown');
  if (unknown.length === 0) await whileLocked(paths, () => deliver(spools, options));
  // With no lock, which others on this machine would take for the starter's. Sending twice is safe.
  else if (unknown.every(isSilent)) await deliverSilent(spools, options);
}

function removeIfOld(path: string): void {
  attempt(() => Date.now() - statSync(path).mtimeMs > KEEP_SILENT_MS && rmSync(path));
}

/** A job's spools go together, once all their starters have gone. What cannot be sent now is left for the next try. */
export async function deliverOrphans(directory: string, options: OrphanOptions): Promise<void> {
  const byJob = new Map<string, Recording[]>();
  for (const name of options.only ? [options.only] : readdirSync(directory).sort()) {
    if (name.endsWith(SILENT_SUFFIX)) removeIfOld(join(directory, name));
    if (!name.endsWith(SPOOL_SUFFIX)) continue;
    const spool = open(join(directory, name));
    if (spool instanceof Refusal) await refuse(join(directory, name), options.warn);
    else if (options.accepts(spool.header.url)) {
      const { job } = spool.header.identity;
      byJob.set(job, [...(byJob.get(job) ?? []), spool]);
    }
  }
  for (const spools of byJob.values()) {
    try {
      await deliverJob(spools, options);
    } catch (error) {
      // If the server is away, the other spools would each wait for it in vain.
      if (!(error instanceof Refusal)) return;
    }
  }
}
