import type { Host } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { rowOf } from './hosts.ts';

const GiB = 2 ** 30;
const LOAD = { cpu: 0, poolCpu: 0, memory: 0, memoryAvailableBytes: 8 * GiB, disk: 0, networkBytesPerSecond: 0 };
const HOST: Host = {
  ...{ name: 'a', machine: 'a', arch: 'x86_64', processor: '', cores: 4, cpus: '0-3', memoryBytes: 8 * GiB },
  ...{ state: 'idle', stateSinceAt: 0, lastHeardAt: 0, draining: false, load: LOAD, jobs: [], labels: {} },
  enforces: { memory: false, cores: false },
  reports: { samples: 0, sent: 0 },
  benchmarks: { results: [], running: null, due: [] },
};

test.each<[Partial<Host>, string[]]>([
  [{ jobs: [{ id: 'j', name: 'j', cores: 1, memoryBytes: GiB }] }, ['0%', '3 of 4', '7 GiB of 8 GiB']],
  [{ state: 'busy', load: { ...LOAD, cpu: 1, memoryAvailableBytes: 2 * GiB } }, ['100%', '0 of 4', '2 GiB of 8 GiB']],
  [{ state: 'contact-lost' }, ['–', '– of 4', '– of 8 GiB']],
])('a host with %j has the load and free room %j', (changes, cells) => {
  expect(rowOf({ ...HOST, ...changes }).slice(2, 5)).toEqual(cells);
});
