import { expect, test } from 'vitest';
import { killRepeatedly } from './faults.ts';

const KILLS = 50;

// The benchmark throws where anything is lost or doubled.
test('a server that is killed again and again loses nothing that it acknowledged', { timeout: 600_000 }, async () => {
  const { frames, actions, rules, jobs, realSamples } = await killRepeatedly(KILLS, 1);
  expect(Math.min(frames, actions, rules, jobs, realSamples)).toBeGreaterThan(0);
});
