import type { CallTree } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { ALL, framesOf } from './flame.ts';

const functions = ['main', 'read', 'solve', 'sqrt'].map((name) => ({ name, place: 'app' }));
const tree: CallTree = {
  profile: 'p',
  functions,
  nodes: [
    [-1, 0, 0],
    [0, 1, 2],
    [0, 2, 3],
    [2, 3, 3],
  ],
};
const boxes = (zoom: number, of = tree) =>
  framesOf(of, zoom).map(({ name, depth, left, width }) => [name, depth, left, width]);

test('a frame is as wide as its samples and those of what it calls', () => {
  expect(boxes(ALL)).toEqual([
    ['all samples', 0, 0, 1],
    ['main', 1, 0, 1],
    ['solve', 2, 0, 0.75],
    ['sqrt', 3, 0, 0.375],
    ['read', 2, 0.75, 0.25],
  ]);
});

test('a zoomed frame fills the width under its callers, and one that does not exist is no zoom', () => {
  expect(boxes(2).slice(2)).toEqual([
    ['solve', 2, 0, 1],
    ['sqrt', 3, 0, 0.5],
  ]);
  expect(boxes(99)).toEqual(boxes(ALL));
  expect(boxes(Number.NaN)).toEqual(boxes(ALL));
});

test('a tree with no samples has no frames, and one with a loop ends', () => {
  expect(boxes(ALL, { ...tree, nodes: [] })).toEqual([]);
  expect(boxes(0, { ...tree, nodes: [[0, 0, 1]] })).toHaveLength(2);
});
