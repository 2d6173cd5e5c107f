import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { attempt, readSmall } from './read.ts';

/** The process's own CPU cgroup and each one above it, in v1 and v2. `root` is "/" outside tests. */
export function findCpuCgroups(pid: number, root = '/'): string[] {
  const lines = (file: string) => attempt(() => readFileSync(join(root, file), 'utf8').split('\n')) ?? [];
  const memberships = lines(`proc/${pid}/cgroup`).map((line) => line.match(/^\d+:([^:]*):(.*)$/) ?? []);
  return lines('proc/self/mountinfo').flatMap((mount) => {
    const [, mountRoot = '', mountPoint = '', version, options = ''] =
      mount.match(/^\S+ \S+ \S+ (\S+) (\S+) .* - (cgroup2?) \S+ (\S+)$/) ?? [];
    const hasCpu = (list = '') => list.split(',').includes('cpu');
    if (!version || (version === 'cgroup' && !hasCpu(options))) return [];
    const own = memberships.find(([, controllers]) =>
      version === 'cgroup' ? hasCpu(controllers) : controllers === '',
    );
    if (!own?.[2]) return [];
    const below = relative(mountRoot, own[2]);
    const groups = [join(root, mountPoint)];
    if (below.startsWith('..')) return groups;
    for (let path = below; path !== '' && path !== '.'; path = dirname(path)) groups.push(join(root, mountPoint, path));
    return groups;
  });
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
