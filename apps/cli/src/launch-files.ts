// On a job's host: puts the sent files in place, and hands on those that are to be fetched.
import { mkdirSync, rmSync, type Stats } from 'node:fs';
import { join, resolve } from 'node:path';
import type { LaunchRecord } from '@scansion/agent/records';
import { locateServer } from '@scansion/client/endpoint';
import { HOME } from '@scansion/client/home';
import { attempt } from '@scansion/procfs';
import { LIMITS, messageOf } from '@scansion/protocol';
import { listFiles, pack, receiveFile, sendFile, unpack } from '@scansion/transfer';

/** How long a server that is away is waited for. */
const PATIENCE_SECONDS = 3600;

const stampOf = ({ ino, size, mtimeMs, ctimeMs }: Stats) => [ino, size, mtimeMs, ctimeMs].join();

export class LaunchedFiles {
  /** Where a job that names no directory runs. */
  readonly scratch: string;
  readonly #record: LaunchRecord;
  /** Of the files that were sent. One that the job leaves alone must not come back over its owner's later edits. */
  readonly #stamps = new Set<string>();
  readonly #archives: { sent: string; fetched: string };

  /** Make it before the directory is changed. */
  constructor(record: LaunchRecord) {
    const { order, archives } = record;
    this.#record = record;
    this.scratch = join(HOME, 'work', order.starter);
    const { sent = `${this.scratch}.sent.tar`, fetched = `${this.scratch}.fetched.tar` } = archives ?? {};
    this.#archives = { sent: resolve(sent), fetched: resolve(fetched) };
    mkdirSync(join(HOME, 'work'), { recursive: true, mode: 0o700 });
    if (!order.directory) mkdirSync(this.scratch, { recursive: true });
    // An attempt that was evicted may have left one.
    rmSync(this.#archives.fetched, { force: true });
  }

  async receive(directory: string): Promise<void> {
    const { order, archives } = this.#record;
    if (!order.files?.sentBytes) return;
    const { sent } = this.#archives;
    try {
      if (!archives)
        await receiveFile(
          sent,
          this.#route('sent', () => false),
        );
      await unpack(sent, { directory, named: ['.'], umask: process.umask(), job: order.job });
      const { entries } = await listFiles(directory, order.directory ? [] : order.files.fetch);
      for (const [name, { stats }] of entries) if (stats.isFile()) this.#stamps.add(`${name} ${stampOf(stats)}`);
    } finally {
      if (!archives) rmSync(sent, { force: true });
    }
  }

  /** Files that could not be handed on stay where the job left them. */
  async handOn(directory: string, isWanted: boolean, isAskedToEnd: () => boolean) {
    const { order, archives, host } = this.#record;
    const paths = (isWanted && order.files?.fetch) || [];
    const { fetched } = this.#archives;
    try {
      const listing = await listFiles(directory, paths);
      for (const [name, { stats }] of listing.entries)
        if (this.#stamps.has(`${name} ${stampOf(stats)}`)) listing.entries.delete(name);
      if (paths.length > 0) await pack(listing, fetched);
      if (paths.length > 0 && !archives) await sendFile(fetched, this.#route('fetched', isAskedToEnd));
    } catch (error) {
      const where = this.#record.recordTo ? '' : ` They are in ${directory} on ${host}.`;
      return { problem: `${messageOf(error)}${where}`.slice(-LIMITS.textLength) };
    } finally {
      if (!archives) rmSync(fetched, { force: true });
    }
    this.clear();
    return paths.length > 0 ? { problem: null } : undefined;
  }

  clear(): void {
    attempt(() => rmSync(this.scratch, { recursive: true, force: true }));
  }

  #route(which: string, givesUp: () => boolean) {
    const { order, server } = this.#record;
    return {
      locate: () => server ?? locateServer(),
      steps: ['jobs', order.job, 'starters', order.starter, which],
      persists: (awaySeconds: number) => awaySeconds < PATIENCE_SECONDS && !givesUp(),
    };
  }
}
