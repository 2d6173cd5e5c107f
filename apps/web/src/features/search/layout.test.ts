import type { SearchNode } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { layOut } from './layout.ts';

const node = (key: string, parent: string | null) => ({ key, parent, focus: key }) as SearchNode;

test('a node shares a row with its first child, siblings keep one order, and later branches make room', () => {
  const nodes = [node('cpu', null), node('io', null), node('host', 'cpu'), node('xz', 'host'), node('cat', 'host')];
  const places = layOut(nodes).map((at) => [at.node.key, at.ancestors.length, at.row, at.linesBelowParent]);
  expect(places).toEqual([
    ['cpu', 0, 0, 1],
    ['host', 1, 0, 1],
    ['cat', 2, 0, 1],
    ['xz', 2, 1, 2],
    ['io', 0, 2, 5],
  ]);
});

test('a node whose parent is not listed is still drawn', () => {
  expect(layOut([node('xz', 'gone')])).toMatchObject([{ ancestors: [], row: 0 }]);
});
