import fc from 'fast-check';
import { expect, test } from 'vitest';
import { treeOrder } from './treeOrder.ts';

test('children follow their parent, and an orphan is a root', () => {
  const processes = [
    { pid: 12, parentPid: 10 },
    { pid: 20, parentPid: 1 },
    { pid: 10, parentPid: 1 },
    { pid: 13, parentPid: 11 },
    { pid: 11, parentPid: 10 },
  ];
  const drawn = treeOrder(processes).map(({ process, depth }) => ' '.repeat(depth) + process.pid);
  expect(drawn).toEqual(['10', ' 11', '  13', ' 12', '20']);
});

test('every process is listed once, even in a ring', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(10)), (parents) => {
      const listed = treeOrder(parents.map((parentPid, pid) => ({ pid, parentPid })));
      expect(listed.map(({ process }) => process.pid).sort((a, b) => a - b)).toEqual([...parents.keys()]);
    }),
    { seed: 1 },
  );
});
