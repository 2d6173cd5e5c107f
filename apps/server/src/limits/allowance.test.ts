import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Allowance } from './allowance.ts';

test('a steady caller within the rate is never refused, and no caller gets more than the rate and a burst', () => {
  const holds = (gapsMs: number[]) => {
    const [allowance, times] = [new Allowance(10, 2), [] as number[]];
    let nowMs = 0;
    for (const gapMs of gapsMs) {
      nowMs += gapMs;
      if (allowance.take(1, nowMs)) times.push(nowMs);
      else expect(gapMs).toBeLessThan(100);
    }
    expect(times.length).toBeGreaterThanOrEqual(Math.min(20, gapsMs.length));
    for (const [at, fromMs] of times.entries())
      expect(times.length - at).toBeLessThanOrEqual(20 + (nowMs - fromMs) / 100);
  };
  const gap = fc.oneof({ arbitrary: fc.nat(20), weight: 20 }, fc.nat(3000));
  fc.assert(fc.property(fc.array(gap, { maxLength: 200, size: 'max' }), holds), { seed: 1, numRuns: 40 });
});

test('a debt is paid off before anything more is taken', () => {
  const allowance = new Allowance(1, 2);
  allowance.charge(5, 0);
  expect([2999, 3000].map((nowMs) => allowance.take(0, nowMs))).toEqual([false, true]);
});
