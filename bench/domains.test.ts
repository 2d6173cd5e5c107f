import { expect, test } from 'vitest';
import { simulateDomains } from './domains.ts';

test('jobs that are matched across domains finish sooner than those that stay, or go anywhere', () => {
  const [matched, local, random] = (['matched', 'local', 'random'] as const).map((policy) =>
    simulateDomains(policy, 10, 60),
  );
  expect(matched.meanSeconds).toBeLessThan(Math.min(local.meanSeconds, random.meanSeconds));
  expect([local.messages, random.messages.offers]).toEqual([{ offers: 0, jobs: 0 }, 0]);
});
