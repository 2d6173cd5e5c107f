// Delivers the spools that outlived their starters. A damaged one is put aside, and never changed or removed.
import { closeSync, fstatSync, openSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { formatCount, Refusal } from '@scansion/protocol';
import { tryLock } from '../process/libc.ts';
import type { Endpoint } from './dial.ts';
import { damagedPath } from './file-faults.ts';
import { Recording } from './recording.ts';
import { SPOOL_SUFFIX } from './spool-file.ts';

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

/** A job's spools go together, once all their starters have gone. What cannot be sent now is left for the next try. */
export async function deliverOrphans(directory: string, options: OrphanOptions): Promise<void> {
  const byJob = new Map<string, Recording[]>();
  for (const name of options.only ? [options.only] : readdirSync(directory).sort()) {
    if (!name.endsWith(SPOOL_SUFFIX)) continue;
    const spool = open(join(directory, name));
    if (spool instanceof Refusal) await refuse(join(directory, name), options.warn);
    else if (options.accepts(spool.header.url)) {
      const { job } = spool.header.identity;
      byJob.set(job, [...(byJob.get(job) ?? []), spool]);
    }
  }
  for (const spools of byJob.values()) {
    const paths = spools.map(({ path }) => path);
    try {
      await whileLocked(paths, () => deliver(spools, options));
    } catch (error) {
      // If the server is away, the other spools would each wait for it in vain.
      if (!(error instanceof Refusal)) return;
    }
  }
}
