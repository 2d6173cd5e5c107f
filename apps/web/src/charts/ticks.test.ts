import fc from 'fast-check';
import { expect, test } from 'vitest';
import { timeTicks, valueAxis } from './ticks.ts';

test('time ticks are round on a clock', () => expect(timeTicks(50, 250, 5)).toEqual([60, 120, 180, 240]));

test('byte ticks are round in binary units', () => expect(valueAxis(94e6, 'bytes').interval).toBe(32 * 2 ** 20));

test('a count has no half ticks', () => expect(valueAxis(1, 'count').interval).toBe(1));

test('a value axis holds its peak, with one to four ticks above zero', () => {
  const units = fc.constantFrom('cores' as const, 'bytes' as const, 'count' as const);
  fc.assert(
    fc.property(fc.double({ min: 0, max: 1e13, noNaN: true }), units, (peak, unit) => {
      const { max, interval } = valueAxis(peak, unit);
      expect(max).toBeGreaterThan(peak);
      expect([1, 2, 3, 4]).toContain(Math.floor(max / interval));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
