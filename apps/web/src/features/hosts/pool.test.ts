import { freeInPool, freeOn, type Host, sizeOfPool } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { agentCommand } from './agentCommand.ts';
import { describePool, savedShare } from './pool.ts';

const GiB = 2 ** 30;
const LOAD = { cpu: 0, poolCpu: 0, memory: 0, memoryAvailableBytes: 6 * GiB, disk: 0, networkBytesPerSecond: 0 };
const job = (cores: number, memoryBytes = GiB) => ({ id: 'j', name: 'j', cores, memoryBytes });

function host(name: string, changes: Partial<Host> = {}): Host {
  return {
    ...{ name, machine: name, arch: 'x86_64', processor: '', cores: 4, cpus: '0-3', memoryBytes: 8 * GiB, labels: {} },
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

const KERNEL = { bootId: 'one', memoryBytes: 8 * GiB };

test.each<[string, Partial<Host>, Partial<Host>, [size: number, free: number, freeGiB: number]]>([
  ['the whole machine twice', {}, {}, [4, 4, 6]],
  [
    'a half each',
    { cpus: '0-1', cores: 2, memoryBytes: 2 * GiB },
    { cpus: '2-3', cores: 2, memoryBytes: GiB },
    [4, 4, 3],
  ],
  ['one core each of the same CPUs', { cores: 1 }, { cores: 1 }, [2, 2, 6]],
  ['more than there is', { cores: 8 }, { cores: 8 }, [8, 8, 6]],
  ['jobs on both', { jobs: [job(1, 2 * GiB)] }, { jobs: [job(2, 2 * GiB)] }, [4, 1, 4]],
  ['an owner whom both see', { load: { ...LOAD, cpu: 0.25 } }, { load: { ...LOAD, cpu: 0.25 } }, [4, 3, 6]],
  ['one that has left', {}, { state: 'offline', cores: 8 }, [4, 4, 6]],
  ['another machine of the same name', {}, { machine: 'a', kernel: { ...KERNEL, bootId: 'two' } }, [8, 8, 12]],
])('the totals of two agents: %s', (_, first, second, totals) => {
  const hosts = [host('a', { kernel: KERNEL, ...first }), host('b', { kernel: KERNEL, ...second })];
  const free = freeInPool(hosts);
  expect([sizeOfPool(hosts).cores, free.cores, free.memoryBytes / GiB]).toEqual(totals);
});

test('the command for a lost host joins the same server, as the same host', () => {
  const lost = host('lab 2', { serverUrl: 'http://head:7717', labels: { reserved: 'render' } });
  expect(agentCommand('http://localhost:9000', 'T', lost)).toBe(
    "SCANSION_URL=http://head:7717 SCANSION_TOKEN=T scansion agent --name 'lab 2' --cpus 0-3 --cores 4 --memory 8192M --label reserved=render",
  );
});
