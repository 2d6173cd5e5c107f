import { expect, test } from 'vitest';
import { falseVerdictShare, simulate, summarise } from './tuning-simulation.ts';

test('on each family of curves, from each start, the tuner ends near the best and loses less than hill climbing', () => {
  const { auto, hill, medianError, insideInterval } = summarise(
    simulate(27, 3).filter(({ one }) => one.taskSeconds < 1),
  );
  expect(auto.goodAfter20).toBeGreaterThan(0.85);
  expect(auto.badAfter60).toBe(0);
  expect(auto.lost).toBeLessThan(0.75 * hill.lost);
  expect(auto.lostFromBest).toBeLessThan(0.05);
  expect([medianError < 0.15, insideInterval > 0.9]).toEqual([true, true]);
});

test('a knob that does nothing is seldom said to help or hurt', () => {
  expect(falseVerdictShare(40, 3)).toBeLessThan(0.05);
});
