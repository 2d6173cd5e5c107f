// What makes each launch happen once. The agent saves the order and spawns a starter, which must win the order's
// claim before it does anything. So spawning twice is harmless, and an order with no claim has surely not run.

import {
  closeSync,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { type ProcessIdentity, readBootId, readStat } from '@scansion/procfs';
import { LIMITS } from '@scansion/protocol';
import type { LaunchOrder } from '@scansion/protocol/schemas';
import type { Endpoint } from '@scansion/starter/dial';
import type { JobCgroup } from '@scansion/starter/system';
import { loadJson, saveJson, syncDirectory } from '../durable.ts';

/** Tells a starter its record's path, without the suffix. */
export const LAUNCH_VARIABLE = 'SCANSION_LAUNCH';
const KEEP_MS = 30 * 24 * 3600 * 1000;
const NOBODY: ProcessIdentity = { pid: 0, startTicks: -1 };

export interface LaunchRecord {
  order: LaunchOrder;
  host: string;
  cpus: number[];
  cgroups: JobCgroup[];
  /** For a launch through a batch system, which chooses the host and the CPUs itself. */
  server?: Endpoint;
  /** Where its launcher has the archives of the job's files. Without them, they travel through the server. */
  archives?: { sent: string; fetched: string };
  /** A folder to record to, for a launcher that brings that back. */
  recordTo?: string;
}

type Part = 'order' | 'claim' | 'stderr';

/** A launch's files. Its claim stays on as a tombstone when the others are removed. */
export class LaunchFiles {
  readonly directory: string;
  readonly starter: string;

  constructor(directory: string, starter: string) {
    this.directory = directory;
    this.starter = starter;
  }

  /** The launches that the server has not yet heard the end of. */
  static listOpen(directory: string): LaunchFiles[] {
    const names = readdirSync(directory).filter((name) => name.endsWith('.order'));
    return names.map((name) => new LaunchFiles(directory, name.slice(0, -'.order'.length)));
  }

  /** Removes what is older than any repeated order can be. */
  static prune(directory: string, isOpen: (starter: string) => boolean, keepMs = KEEP_MS): void {
    for (const name of readdirSync(directory)) {
      const path = join(directory, name);
      const madeAt = lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
      if (Date.now() - madeAt > keepMs && !isOpen(name.replace(/\.\w+$/, ''))) rmSync(path, { force: true });
    }
  }

  save(record: LaunchRecord): void {
    saveJson(this.#path('order'), record);
  }

  load(): LaunchRecord | undefined {
    return loadJson(this.#path('order'));
  }

  /** Says whether this process won. The agent claims for nobody, to be sure that a failed launch never runs. */
  claim(holder: 'self' | 'nobody'): boolean {
    const { pid, startTicks } = (holder === 'self' && readStat(process.pid)) || NOBODY;
    try {
      // A link is made with its content in one step, and only if there is none.
      symlinkSync(`${readBootId()}:${pid}:${startTicks}`, this.#path('claim'));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
      throw error;
    }
    syncDirectory(this.directory);
    return true;
  }

  /** Who won the claim. One from before the last boot is no process of today. */
  readHolder(): ProcessIdentity | undefined {
    if (!lstatSync(this.#path('claim'), { throwIfNoEntry: false })) return undefined;
    const [boot, pid, startTicks] = readlinkSync(this.#path('claim')).split(':');
    return boot === readBootId() ? { pid: Number(pid), startTicks: Number(startTicks) } : NOBODY;
  }

  openStderr(): number {
    return openSync(this.#path('stderr'), 'a+', 0o600);
  }

  readLastWords(): string {
    const fd = this.openStderr();
    const bytes = Buffer.alloc(LIMITS.textLength);
    const length = readSync(fd, bytes, 0, bytes.length, Math.max(0, fstatSync(fd).size - bytes.length));
    closeSync(fd);
    const text = bytes.toString('utf8', 0, length);
    return text.replace(/^scansion: /gm, '').trim();
  }

  close(): void {
    for (const part of ['stderr', 'order'] as const) rmSync(this.#path(part), { force: true });
  }

  #path(part: Part): string {
    return join(this.directory, `${this.starter}.${part}`);
  }
}
