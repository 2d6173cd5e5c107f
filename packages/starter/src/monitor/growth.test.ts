import { expect, test } from 'vitest';
import { steadyGrowthOf } from './growth.ts';

const MiB = 2 ** 20;
const growthOf = (mebibytesAt) =>
  steadyGrowthOf(
    Array.from({ length: 13 }, (_, at) => [at, mebibytesAt(at) * MiB]),
    8,
  );

test('a steady climb has its rate', () => expect(growthOf((at) => 100 + 10 * at)).toBe(10 * MiB));

test.each([
  ['memory that has levelled off', (at) => 100 * Math.min(at, 9)],
  ['one jump', (at) => (at > 7 ? 900 : 100)],
  ['a saw', (at) => 100 + 50 * (at % 5)],
  ['a trickle beside a large heap', (at) => 8000 + 3 * at],
])('%s is no growth', (_, mebibytesAt) => expect(growthOf(mebibytesAt)).toBeUndefined());
