import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { findCgroups, readQuotaCores } from './cgroup.ts';

const V2 = '30 1 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw\n';

test.for([
  [
    'v2, where a parent is tighter',
    0.5,
    V2,
    '0::/a/b\n',
    { 'cg/a/cpu.max': '50000 100000', 'cg/a/b/cpu.max': '200000 100000' },
  ],
  ['v2 with no quota', Infinity, V2, '0::/a\n', { 'cg/a/cpu.max': 'max 100000' }],
  [
    'v1 in a container, which sees its own group as the mount',
    1.5,
    '30 1 0:26 /docker/x /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n31 1 0:27 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n',
    '5:cpuset:/\n4:cpu,cpuacct:/docker/x\n',
    { 'cg/cpu/cpu.cfs_quota_us': '150000\n', 'cg/cpu/cpu.cfs_period_us': '100000\n' },
  ],
  [
    'v1 with no quota',
    Infinity,
    '30 1 0:26 / /cg rw - cgroup cgroup rw,cpu\n',
    '4:cpu:/\n',
    { 'cg/cpu.cfs_quota_us': '-1\n', 'cg/cpu.cfs_period_us': '100000\n' },
  ],
])('%s', ([, cores, mounts, membership, files], { onTestFinished }) => {
  const root = mkdtempSync(join(tmpdir(), 'scansion-cgroup-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, text] of Object.entries({ ...files, 'proc/self/mountinfo': mounts, 'proc/7/cgroup': membership })) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  expect(readQuotaCores(findCgroups(7, 'cpu', root))).toBe(cores);
});
