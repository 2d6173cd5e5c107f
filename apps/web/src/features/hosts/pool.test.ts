import { freeOn, type Host } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { describePool, savedShare } from './pool.ts';

const GiB = 2 ** 30;
const LOAD = { cpu: 0, poolCpu: 0, memory: 0, memoryAvailableBytes: 6 * GiB, disk: 0, networkBytesPerSecond: 0 };
const job = (cores: number, memoryBytes = GiB) => ({ id: 'j', name: 'j', cores, memoryBytes });

function host(name: string, changes: Partial<Host> = {}): Host {
  return {
    ...{ name, machine: name, arch: 'x64', processor: '', cores: 4, cpus: '0-3', memoryBytes: 8 * GiB, labels: {} },
    ...{ state: 'idle', stateSinceAt: 0, lastHeardAt: 0, draining: false, load: LOAD, jobs: [] },
    enforces: { memory: false, cores: false },
    reports: { samples: 0, sent: 0 },
    benchmarks: { results: [], running: null, due: [] },
    ...changes,
  };
}

test.each([
  [[host('a'), host('b')], 'Both hosts are idle, with 8 cores free.', 'good'],
  [[host('a', { jobs: [job(4)] })], 'a is idle, but the pool’s jobs have every core.', 'info'],
  [[host('a'), host('b', { state: 'busy' })], 'a is idle, with 4 cores free; b is busy with its owner’s work.', 'good'],
  [
    [host('a'), host('b'), host('c', { draining: true })],
    '2 of 3 hosts are idle, with 8 cores free; c is draining.',
    'good',
  ],
  [
    [host('a', { state: 'contact-lost', draining: true })],
    'No host can take a job now: a is out of contact.',
    'warning',
  ],
  [
    [host('a', { state: 'offline' }), host('b', { state: 'offline' })],
    'No host can take a job now: 2 hosts are offline.',
    'warning',
  ],
])('sentence %#', (hosts, text, tone) => expect(describePool(hosts)).toEqual({ text, tone }));

test('what is free leaves out the owner’s cores, reservations, and memory that the machine lacks', () => {
  expect(freeOn(host('a', { load: { ...LOAD, cpu: 0.24 }, jobs: [job(1)] }))).toEqual({
    cores: 2,
    memoryBytes: 6 * GiB,
  });
  expect(freeOn(host('a', { load: { ...LOAD, cpu: 1 }, jobs: [job(2, 7 * GiB)] }))).toEqual({
    cores: 0,
    memoryBytes: GiB,
  });
});

test('nothing is said to be saved before the first sample', () => {
  expect(savedShare([host('a')])).toBeNull();
  expect(savedShare([host('a', { reports: { samples: 100, sent: 5 } })])).toBe(0.95);
});
