// Has the kernel hold a job to its memory and cores, in cgroup v1 and v2.
import { existsSync, mkdirSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '@scansion/protocol';

const QUOTA_PERIOD_MICROS = 100_000;

export type Controller = 'memory' | 'cpu';

export interface JobCgroup {
  controller: Controller;
  /** In version 2, both controllers have the same. */
  path: string;
  /** Bytes or cores. */
  limit: number;
}

/** Throws if the limit cannot be set. */
export function makeCgroup({ controller, path, limit }: JobCgroup): void {
  if (!existsSync(path)) mkdirSync(path);
  const has = (file: string) => existsSync(join(path, file));
  const set = (file: string, value: number | string) => writeFileSync(join(path, file), String(value), { flag: 'r+' });
  if (controller === 'cpu') {
    const quotaMicros = Math.floor(limit * QUOTA_PERIOD_MICROS);
    if (has('cpu.max')) set('cpu.max', `${quotaMicros} ${QUOTA_PERIOD_MICROS}`);
    else set('cpu.cfs_quota_us', quotaMicros);
    return;
  }
  const bytes = Math.ceil(limit);
  if (has('memory.max')) {
    set('memory.max', bytes);
    if (has('memory.swap.max')) set('memory.swap.max', 0);
    return;
  }
  set('memory.limit_in_bytes', bytes);
  if (has('memory.memsw.limit_in_bytes')) set('memory.memsw.limit_in_bytes', bytes);
  else set('memory.swappiness', 0);
  // A parent that has switched the killer off passes that on, and the job would then hang at its limit.
  set('memory.oom_control', 0);
}

/** Moves a process into these cgroups. It runs on without a limit that fails, and a sentence for each says why. */
export function confine(pid: number, cgroups: JobCgroup[]): string[] {
  return cgroups.flatMap((cgroup) => {
    try {
      makeCgroup(cgroup);
      writeFileSync(join(cgroup.path, 'cgroup.procs'), String(pid), { flag: 'r+' });
      return [];
    } catch (error) {
      return `The limit on ${cgroup.controller === 'cpu' ? 'cores' : 'memory'} is not enforced: ${messageOf(error)}`;
    }
  });
}

export function removeCgroup(path: string): void {
  try {
    rmdirSync(path);
  } catch {
    // It is gone already, or still holds a process that the job left behind. The agent tries again later.
  }
}
