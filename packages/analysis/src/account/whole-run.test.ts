// Whole runs on far more cores than any test machine has, from made-up samples.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JobAnalysis } from '../index.ts';

/** Each phase is a program, its seconds, and its values. */
function run(cores, phases, status = {}) {
  const analysis = new JobAnalysis({ rules: [] });
  let atSeconds = 0;
  for (const [program, seconds, own] of phases) {
    for (let count = 0; count < seconds; count++) {
      const job = {
        'sample.seconds': 1,
        'processes.count': 1,
        'cpu.usableCores': cores,
        'cpu.waitingThreads': 0,
        'code.unseenCores': 0,
        ...own,
      };
      const samples = { '/Machine/a': job, [`/Machine/a/${program}`]: own };
      const leadProcess = { name: program, program };
      analysis.observe({
        starter: 's',
        host: 'a',
        atSeconds: ++atSeconds,
        samples,
        leadProcess,
        pattern: null,
        knobs: [],
        paused: false,
        ...status,
      });
    }
  }
  analysis.end(atSeconds);
  const headline = analysis.headline({
    state: 'succeeded',
    exitCode: 0,
    totals: { wallSeconds: atSeconds, cpuSeconds: 1 },
  });
  return { headline, findings: analysis.findings, account: analysis.views.account(), steps: analysis.views.steps() };
}

const busy = (cores) => ({ 'cpu.cores': cores });
const team = (cores, spinning, more) => ({
  ...busy(cores),
  'team.threads': cores,
  'wait.spinningCores': spinning,
  'wait.sync': spinning,
  ...more,
});

test.each([64, 256])('on %i cores, the verdict is the largest loss of the whole run', (cores) => {
  const uneven = team(cores, cores / 2, { 'team.unevenCores': cores / 2 });
  const { findings, headline } = run(cores, [
    ['solve', 40, uneven],
    ['solve', 10, team(cores, cores * 0.9)],
    ['solve', 30, busy(cores)],
  ]);
  expect(findings[0]).toMatchObject({ id: 'load-imbalance', lostSeconds: expect.closeTo(20, -1) });
  expect(headline).toMatchObject({
    tone: 'warning',
    text: expect.stringMatching(/unevenly.*up to \d+(\.\d)? s sooner/),
  });

  const serial = team(cores, 0.2 * (cores - 1) + 1, { 'team.serialCores': 0.25 * (cores - 1) });
  expect(run(cores, [['solve', 20, serial]]).findings[0].summary).toMatch(/one thread 25% of the time.*at most 4\.00×/);
});

test('a workflow is cut into its steps, and its wait comes first', () => {
  const { steps, findings, headline } = run(2, [
    ['sleep', 10, busy(0)],
    ['sort', 7, busy(1)],
    ['xz', 5, busy(2)],
  ]);
  expect(steps.map(({ name, fromSeconds, account }) => [name, fromSeconds, account.shares.idle])).toEqual([
    ['sleep', 0, 1],
    ['sort', 10, 0.5],
    ['xz', 17, 0],
  ]);
  expect(findings.slice(0, 2).map(({ focus }) => focus)).toEqual(['/Machine/a/sleep', '/Machine/a/sort']);
  expect(headline.text).toMatch(/45% was sleep, waiting; 32% was sort, on 1 of 2 cores; 23% was xz/);
});

test.each([
  ['full, useful cores', 64, busy(62), 'good'],
  ['one thread on many cores', 64, busy(1), 'info'],
  ['a sleep', 2, busy(0), 'info'],
  ['cores that no sample saw', 64, { ...busy(64), 'code.unseenCores': 64 }, 'info'],
])('%s: %i cores, %j end as %s', (_, cores, values, tone) => {
  expect(run(cores, [['app', 20, values]]).headline.tone).toBe(tone);
});

test('a brief fault is no fault of a long run, and a wait alone is no finding', () => {
  const { findings, headline } = run(4, [
    ['app', 4, team(4, 3)],
    ['app', 100, busy(4)],
  ]);
  expect([headline.tone, findings.map(({ severity }) => severity)]).toEqual(['good', ['info', 'info']]);
  expect(run(4, [['sleep', 30, busy(0)]]).findings).toEqual([]);
});

test('what is unknown is said, with what would show it', () => {
  const { headline } = run(2, [['app', 9, { ...busy(2), 'code.unseenCores': 2 }]], { samplingObstacle: 'paranoid' });
  expect(headline.text).toMatch(/100% .* unknown.*perf_event_paranoid=2/);
});

test('the steps cover any run without a gap, are few, and add up to its account', () => {
  const phase = fc.tuple(
    fc.constantFrom('a', 'b', 'c'),
    fc.integer({ min: 1, max: 6 }),
    fc.constantFrom(0, 1, 8).map(busy),
  );
  const property = fc.property(fc.array(phase, { minLength: 1, maxLength: 150, size: 'max' }), (phases) => {
    const { steps, account } = run(8, phases);
    const seconds = phases.reduce((total, [, each]) => total + each, 0);
    expect([0, ...steps.map(({ toSeconds }) => toSeconds)]).toEqual([
      ...steps.map(({ fromSeconds }) => fromSeconds),
      seconds,
    ]);
    expect(steps.length).toBeLessThanOrEqual(40);
    expect(account.coreSeconds).toBeCloseTo(8 * seconds);
    expect(steps.reduce((total, step) => total + step.account.coreSeconds, 0)).toBeCloseTo(8 * seconds);
  });
  fc.assert(property, { seed: 14, numRuns: 15 });
});
