import { expect, test } from 'vitest';
import { summariseSweep } from './index.ts';
import { fitLaw } from './scaling.ts';

function sweepOf(times, { runs = 3, count = Object.keys(times).length } = {}) {
  const all = Object.entries(times).flatMap(([n, seconds], at) =>
    seconds.map((wallSeconds, round) => ({
      id: `${n}.${round}`,
      host: 'a',
      state: wallSeconds ? 'succeeded' : 'failed',
      totals: { wallSeconds, cpuSeconds: n * wallSeconds },
      labels: { 'sweep-setting': `${at + 1}/${count}`, 'sweep-runs': String(runs), 'sweep.n': n },
    })),
  );
  return summariseSweep('s', all);
}

test('the fastest setting is not always the most economical', () => {
  const { best, economical, headline, scaling } = sweepOf({ 1: [10, 10.2, 9.8], 2: [5.4, 5.5, 5.6], 8: [4, 4.1, 3.9] });
  expect([best.values, best.gain, economical.values]).toEqual([{ n: '8' }, 2.5, { n: '2' }]);
  expect([best.low < 2.5, best.low > 2.3, best.high > 2.5]).toEqual([true, true, true]);
  expect(headline).toMatchObject({
    tone: 'good',
    text: expect.stringMatching(/^n=8 is the fastest: 2.50× as fast as n=1/),
  });
  expect(scaling.measured.map(([n]) => n)).toEqual([1, 2, 8]);
});

test('no gain is claimed within the noise, or from one run of each', () => {
  expect(sweepOf({ 1: [10, 12, 8], 2: [9, 11, 8] }).headline).toMatchObject({
    tone: 'info',
    text: expect.stringContaining('within the noise'),
  });
  expect(sweepOf({ 1: [10], 2: [5] }, { runs: 1 })).toMatchObject({ best: { low: null }, headline: { tone: 'info' } });
});

test('a setting that is surely worse, or always fails, is not run again', () => {
  const sweep = sweepOf(
    { 1: [0, 0, 0], 2: [10, 10.1, 9.9], 3: [5, 5.1, 4.9], 4: [5, 5.2, 5.1] },
    { runs: 10, count: 5 },
  );
  expect(sweep.settings.map(({ isDropped, gain }) => [isDropped, gain && Math.round(gain)])).toEqual([
    [true, null],
    [true, 1],
    [false, 2],
    [false, 2],
  ]);
  expect([sweep.doneRuns, sweep.plannedRuns]).toEqual([12, 12 + 7 + 7 + 10]);
});

test.for([
  [100, 0, 0],
  [90, 10, 0],
  [100, 2, 0.5],
])('the law is found again: %j', ([work, serial, each]) => {
  const timeAt = (n) => work / n + serial + each * n;
  expect(fitLaw([1, 2, 4, 16, 64].map((n) => [n, timeAt(n)]))(32) / timeAt(32)).toBeCloseTo(1, 1);
});
