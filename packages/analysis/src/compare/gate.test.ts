import fc from 'fast-check';
import { expect, test } from 'vitest';
import { baselineOf, judgeGate } from './gate.ts';

const account = { coreSeconds: 0, shares: {} };
const runOf = (wallSeconds, labels = {}) => ({
  id: String(wallSeconds),
  totals: { wallSeconds },
  labels,
  account,
  steps: [],
});

function outcomeOf(...runs) {
  const [job, ...earlier] = runs.map((run) => (run.id ? run : runOf(run))).reverse();
  const baseline = baselineOf(earlier.reverse(), 0.1);
  return judgeGate(job, baseline, baseline[0], { allowed: 0.1, isChosen: false }).outcome;
}

test.for([
  ['too few runs', [10, 10, 30], 'too-few-runs'],
  ['a clear slow-down', [10, 10.1, 9.9, 13], 'slower'],
  ['one within the limit', [10, 10.1, 9.9, 10.9], 'passed'],
  ['one within the noise', [10, 12, 8, 13], 'passed'],
  ['many slow runs in a row', [10, 10.1, 9.9, 13, 13, 13, 13, 13], 'slower'],
  ['a cold first run', [20, 10, 10.1, 9.9, 10, 13], 'slower'],
  ['a slow-down that was accepted', [10, 10, 10, runOf(13, { baseline: 'new' }), 13, 13, 13], 'passed'],
])('%s', ([, runs, outcome]) => {
  expect(outcomeOf(...runs)).toBe(outcome);
});

test('noise alone seldom fails a run', () => {
  const series = fc.sample(fc.array(fc.noBias(fc.integer({ min: 850, max: 1150 })), { minLength: 7, maxLength: 7 }), {
    seed: 1,
    numRuns: 400,
  });
  expect(series.filter((times) => outcomeOf(...times) === 'slower').length).toBeLessThan(20);
});
