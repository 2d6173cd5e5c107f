import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { attempt, readSmall } from './read.ts';

/** The process's own cgroup for a controller and each one above it, in v1 and v2. `root` is "/" outside tests. */
export function findCgroups(pid: number, controller: 'cpu' | 'memory', root = '/'): string[] {
  const lines = (file: string) => attempt(() => readFileSync(join(root, file), 'utf8').split('\n')) ?? [];
  const memberships = lines(`proc/${pid}/cgroup`).map((line) => line.match(/^\d+:([^:]*):(.*)$/) ?? []);
  return lines('proc/self/mountinfo').flatMap((mount) => {
    const [, mountRoot = '', mountPoint = '', version, options = ''] =
      mount.match(/^\S+ \S+ \S+ (\S+) (\S+) .* - (cgroup2?) \S+ (\S+)$/) ?? [];
    const names = (list = '') => list.split(',').includes(controller);
    if (!version || (version === 'cgroup' && !names(options))) return [];
    const own = memberships.find(([, controllers]) => (version === 'cgroup' ? names(controllers) : controllers === ''));
    if (!own?.[2]) return [];
    const below = relative(mountRoot, own[2]);
    const groups = [join(root, mountPoint)];
    if (below.startsWith('..')) return groups;
    for (let path = below; path !== '' && path !== '.'; path = dirname(path)) groups.push(join(root, mountPoint, path));
    return groups;
  });
}

/** As `findCgroups`, with the process's own first. */
export function findCgroupsOutwards(pid: number, controller: 'cpu' | 'memory'): string[] {
  return findCgroups(pid, controller).sort((a, b) => b.length - a.length);
}

/** The tightest CPU quota among these cgroups, in cores. Infinity if there is none. */
export function readQuotaCores(cgroups: string[]): number {
  const quotas = cgroups.map((group) => {
    const read = (file: string) => readSmall(join(group, file));
    const [quota, period] = read('cpu.max')?.split(' ') ?? [read('cpu.cfs_quota_us'), read('cpu.cfs_period_us')];
    const cores = Number(quota) / Number(period);
    return cores > 0 ? cores : Infinity;
  });
  return Math.min(...quotas);
}

/** Over these cgroups: the quota periods that have passed, and those in which the quota ran out. */
export function readThrottling(cgroups: string[]): { periods: number; throttled: number } {
  const texts = cgroups.map((group) => readSmall(join(group, 'cpu.stat')) ?? '');
  const most = (line: RegExp) => Math.max(0, ...texts.map((text) => Number(line.exec(text)?.[1] ?? 0)));
  return { periods: most(/^nr_periods (\d+)/m), throttled: most(/^nr_throttled (\d+)/m) };
}

/** The tightest among these cgroups. Version 1 writes "none" as a number far past any host's memory. */
export function findMemoryLimit(cgroups: string[]): { group: string; bytes: number } | undefined {
  const limitOf = (group: string) =>
    Number(readSmall(join(group, 'memory.max')) ?? readSmall(join(group, 'memory.limit_in_bytes')));
  const limits = cgroups.map((group) => ({ group, bytes: limitOf(group) })).filter(({ bytes }) => bytes < 2 ** 60);
  return limits.sort((a, b) => a.bytes - b.bytes)[0];
}

/** The least that any of these cgroups could still give, whoever else is in it. Infinity if none has a limit. */
export function readMemoryRoom(cgroups: string[]): number {
  const rooms = cgroups.map((group) => {
    const limit = findMemoryLimit([group]);
    if (!limit) return Infinity;
    const used = Number(readSmall(join(group, 'memory.current')) ?? readSmall(join(group, 'memory.usage_in_bytes')));
    const stat = readSmall(join(group, 'memory.stat')) ?? '';
    // Version 1 gives the sums over a cgroup's children under other names.
    const bytesOf = (key: string) =>
      Number((stat.match(`\\ntotal_${key} (\\d+)`) ?? stat.match(`\\n${key} (\\d+)`))?.[1] ?? 0);
    const reclaimable = bytesOf('active_file') + bytesOf('inactive_file') + bytesOf('slab_reclaimable');
    return Math.max(0, limit.bytes - (used || 0) + reclaimable);
  });
  return Math.min(...rooms);
}

/** How often the cgroup has had to give up pages to stay within its limit. */
export function readLimitHits(group: string): number {
  const events = readSmall(join(group, 'memory.events'))?.match(/^max (\d+)/m)?.[1];
  return Number(events ?? readSmall(join(group, 'memory.failcnt')) ?? 0);
}

/** How many of a cgroup's processes the kernel has killed for lack of memory. Undefined where it keeps no count. */
export function readOomKills(cgroup: string): number | undefined {
  const text = readSmall(join(cgroup, 'memory.events')) ?? readSmall(join(cgroup, 'memory.oom_control'));
  const count = text?.match(/^oom_kill (\d+)/m)?.[1];
  return count === undefined ? undefined : Number(count);
}

/** The file that tells of stalls for memory: that of the innermost cgroup that has one, or else the host's. */
export function findMemoryPressure(cgroups: string[]): string {
  const files = cgroups.map((group) => join(group, 'memory.pressure')).sort((a, b) => b.length - a.length);
  return files.find((file) => readSmall(file)) ?? '/proc/pressure/memory';
}

/** The time so far in which some thread stalled. Undefined where the kernel does not keep it. */
export function readStallSeconds(pressureFile: string): number | undefined {
  const micros = readSmall(pressureFile)?.match(/^some .*total=(\d+)/)?.[1];
  return micros === undefined ? undefined : Number(micros) / 1e6;
}
