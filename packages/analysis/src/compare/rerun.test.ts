import { expect, test } from 'vitest';
import { judgeRerun } from './rerun.ts';

const run = (wallSeconds, id, labels = {}) => ({
  id: `${wallSeconds}`,
  state: 'succeeded',
  command: [],
  labels,
  totals: { wallSeconds },
  headline: { finding: id && { id } },
});

test.each([
  [8.5, 'load-imbalance', 'no-change'],
  [12.5, 'load-imbalance', 'no-change'],
  [8.5, undefined, 'helped'],
  [5, 'load-imbalance', 'helped'],
  [20, 'load-imbalance', 'hurt'],
])('from 10 s to %d s, with the largest loss %s, a fix gets %s', (seconds, id, verdict) => {
  expect(judgeRerun(run(10, 'load-imbalance'), run(seconds, id, { 'rerun-fix': 'any' })).verdict).toBe(verdict);
});
