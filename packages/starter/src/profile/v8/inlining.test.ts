import { expect, test } from 'vitest';
import { decodePositions, NOT_INLINED } from './inlining.ts';

function varint(value) {
  const bytes = [];
  let rest = value < 0 ? -2 * value - 1 : 2 * value;
  for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) bytes.push(0x80 + (rest % 0x80));
  return [...bytes, rest];
}

test('a table gives each stretch of code its inlined call', () => {
  const call = 2 ** 31;
  const table = [
    [0, 40],
    [-301, 3 * call + 9000],
    [12, -2 * call - 8990],
    [-1, -call],
  ];
  expect(decodePositions(Uint8Array.from(table.flat().flatMap(varint)))).toEqual([
    { offset: 0, inlining: NOT_INLINED },
    { offset: 300, inlining: 2 },
    { offset: 312, inlining: 0 },
    { offset: 312, inlining: NOT_INLINED },
  ]);
});

test('a table that is cut short still ends', () => {
  expect(decodePositions(Uint8Array.of(0x80, 0x80, 0xff))).toHaveLength(1);
});
