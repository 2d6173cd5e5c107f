import { expect, test } from 'vitest';
import { measureDecisions } from './match.ts';

// The benchmark throws where the two differ. 100 hosts span several words of a host set.
test('the matchmaker starts the jobs that a plain scan would', () => {
  const figures = measureDecisions(100, 500);
  for (const phase of [figures.filling, figures.full, figures.report]) expect(phase.baseline.count).toBeGreaterThan(0);
});
