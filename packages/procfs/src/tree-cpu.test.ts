import { expect, test } from 'vitest';
import { TreeCpuMeter } from './tree-cpu.ts';

const used = (pid, cpuSeconds, childrenCpuSeconds = 0, startTicks = 0) => ({
  pid,
  cpuSeconds,
  childrenCpuSeconds,
  startTicks,
});

function secondsOf(...looks) {
  const meter = new TreeCpuMeter();
  return looks.map((processes, at) => meter.measure(processes, 100 * (at + 1)));
}

test('children count once, whether they were seen or not', () => {
  const looks = [[used(1, 5)], [used(1, 5), used(2, 1, 0, 150)], [used(1, 5, 1.5)], [used(1, 5, 2.5)]];
  expect(secondsOf(...looks)).toEqual([0, 1, 0.5, 1]);
});

test("a child whose time no parent gets does not hide the others' work", () => {
  expect(secondsOf([used(1, 0), used(2, 60)], [used(1, 1)], [used(1, 2)])).toEqual([0, 1, 1]);
});

test('an adopted process counts from when it is first seen', () => {
  expect(secondsOf([], [used(7, 500, 80)], [used(7, 501, 80)])).toEqual([0, 0, 1]);
});
