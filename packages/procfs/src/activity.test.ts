import { expect, test } from 'vitest';
import { readCpuTicks, readDiskSeconds, readNetworkBytes } from './activity.ts';

test('stolen time and waiting for a disk are not work', () => {
  const text = 'cpu  9 9 9 9 9 9 9 9 0 0\ncpu3 10 1 5 100 20 2 3 50 4 0\nintr 7\n';
  expect([...readCpuTicks(text)]).toEqual([[3, { busy: 21, idle: 120, all: 191 }]]);
});

test('only real disks and interfaces count', () => {
  const disks = '   7 0 loop0 1 0 2 0 0 0 0 0 0 900 0\n 259 0 nvme0n1 1 2 3 4 5 6 7 8 0 2500 11 0 0\n';
  expect([...readDiskSeconds(disks)]).toEqual([['nvme0n1', 2.5]]);
  const network = 'Inter-| Receive\n face |bytes\n    lo: 9 1 0 0 0 0 0 0 9 1\nenp3s0:100 1 0 0 0 0 0 0  20 1\n';
  expect([...readNetworkBytes(network)]).toEqual([['enp3s0', 120]]);
});
