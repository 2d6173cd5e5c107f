import fc from 'fast-check';
import { expect, test } from 'vitest';
import { halve, parseZoom, spanBetween } from './span.ts';

test.each([
  [null, '5'],
  ['', ''],
  ['x', '5'],
  ['-1', '5'],
  ['5', '5'],
  ['0', 'Infinity'],
])('from=%s to=%s is no zoom', (from, to) => expect(parseZoom(from, to)).toBeUndefined());

test('any drag gives a zoom that holds both its ends and survives the address', () => {
  const moment = fc.double({ min: 0, max: 1e6, noNaN: true });
  fc.assert(
    fc.property(moment, moment, (a, b) => {
      const span = spanBetween(a, b);
      expect(span.fromSeconds).toBeLessThanOrEqual(Math.min(a, b));
      expect(span.toSeconds).toBeGreaterThanOrEqual(Math.max(a, b));
      expect(parseZoom(String(span.fromSeconds), String(span.toSeconds))).toEqual(span);
    }),
    { seed: 1 },
  );
});

test('zooming in at the end stays within the job', () => {
  expect(halve({ fromSeconds: 0, toSeconds: 40 }, 40)).toEqual({ fromSeconds: 20, toSeconds: 40 });
});
