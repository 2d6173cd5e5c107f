import { expect, test } from 'vitest';
import { describeIdleness, idlenessOf } from './idleness.ts';

test.each([
  [[1, 0], '1 of 2 cores is idle.'],
  [[1, 0.5, 0, 0], '2.5 of 4 cores are idle.'],
  [[1, 0.98], 'Both cores are busy.'],
  [[0.02], 'The one core is idle.'],
  [Array(128).fill(1), 'All 128 cores are busy.'],
])('sentence %#', (loads, sentence) => {
  const idleness = idlenessOf([loads]);
  expect(idleness && describeIdleness(idleness)).toBe(sentence);
});

test('only the last few seconds count', () => expect(idlenessOf([[1], [0], [0], [0]])?.idleCores).toBe(1));

test('a host that is not measured is not idle', () => expect(idlenessOf([])).toBeUndefined());
