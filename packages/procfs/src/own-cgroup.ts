import { join } from 'node:path';
import { findCgroups } from './cgroup.ts';
import { readSmall } from './read.ts';

/** As `findCgroups`, with the process's own first. */
export function findCgroupsOutwards(pid: number, controller: 'cpu' | 'memory', root?: string): string[] {
  return findCgroups(pid, controller, root).sort((a, b) => b.length - a.length);
}

/** How many of a cgroup's processes the kernel has killed for lack of memory. Undefined where it keeps no count. */
export function readOomKills(cgroup: string): number | undefined {
  const text = readSmall(join(cgroup, 'memory.events')) ?? readSmall(join(cgroup, 'memory.oom_control'));
  const count = text?.match(/^oom_kill (\d+)/m)?.[1];
  return count === undefined ? undefined : Number(count);
}
