import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damagedText } from '../../protocol/src/damage.fixture.ts';
import { readCpuTicks, readDiskSeconds, readNetworkBytes } from './activity.ts';
import { CoreLoadMeter } from './host.ts';
import { parseChildren, parseIo, parseMemory, parseSchedule } from './process.ts';
import { parseStat } from './stat.ts';
import { parseCall } from './waits.ts';

const CPUS = 'cpu  9 9 9 9 9 9 9 9 0 0\ncpu0 10 1 5 100 20 2 3 50 4 0\ncpu1 20 1 5 200 20 2 3 50 4 0\n';

function readLoads(text: string) {
  const meter = new CoreLoadMeter();
  meter.measure('cpu0 1 0 0 1 0 0 0 0\ncpu1 1 0 0 1 0 0 0 0\n');
  return meter.measure(text);
}

function numbersIn(value: unknown): number[] {
  if (typeof value === 'number') return [value];
  if (value instanceof Map) return numbersIn([...value]);
  return typeof value === 'object' && value ? Object.values(value).flatMap(numbersIn) : [];
}

test.for([
  [
    'stat',
    parseStat,
    '7 (a) b) S 1 7 7 0 -1 4194304 90 8 1 0 150 50 20 10 20 0 3 0 9000 8192000 200 18446744073709551615\n',
  ],
  ['status', parseMemory, 'Name:\tx\nVmHWM:\t 900 kB\nRssAnon:\t 100 kB\nRssFile:\t 700 kB\nRssShmem:\t 4 kB\n'],
  ['io', parseIo, 'rchar: 39\nwchar: 5\nsyscr: 8\nsyscw: 1\nread_bytes: 4096\nwrite_bytes: 0\n'],
  ['schedstat', parseSchedule, '1200300 45000 7\n'],
  ['children', parseChildren, '81 82 90 '],
  ['syscall', parseCall, '202 0x7f12345678a4 0x189 0x0 0x0 0x0 0xffffffff 0x7ffc0000 0x7f120000\n'],
  ['the ticks of CPUs', readCpuTicks, CPUS],
  ['the loads of CPUs', readLoads, CPUS],
  ['diskstats', readDiskSeconds, ' 259 0 nvme0n1 1 2 3 4 5 6 7 8 0 2500 11 0 0\n'],
  ['net/dev', readNetworkBytes, 'Inter-| Receive\n face |bytes\n  eth0: 100 1 0 0 0 0 0 0  20 1\n'],
])('damaged %s gives counts or nothing, and never NaN, a negative or an error', ([, parse, text]) => {
  expect(numbersIn(parse(text)).length).toBeGreaterThan(0);
  const holds = (damaged: string) => numbersIn(parse(damaged)).every((number) => number >= 0 && number < Infinity);
  fc.assert(fc.property(damagedText(text), holds), { seed: 1, numRuns: 500 });
});
