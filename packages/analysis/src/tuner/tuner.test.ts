import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseRule } from '../rules/index.ts';
import { SimulatedFarm, type Workload } from '../simulated-farm.fixture.ts';

const rules = [parseRule(readFileSync(new URL('../../rules/too-few-workers.yaml', import.meta.url), 'utf8'), 'rule')];
const farm = (load?: Partial<Workload>) => new SimulatedFarm(rules, load);
const shareOf = <Item>(items: Item[], holds: (item: Item) => boolean) => items.filter(holds).length / items.length;

describe('over many noisy farms', () => {
  const workloads = (maxNoise: number) =>
    fc.sample(
      fc.record({
        seed: fc.noBias(fc.nat()),
        noise: fc.integer({ min: 1, max: maxNoise * 100 }).map((percent) => percent / 100),
        waitSeconds: fc.integer({ min: 4, max: 12 }),
      }),
      { seed: 1, numRuns: 200 },
    );

  test('a change that does nothing is rarely said to help or hurt', () => {
    const verdicts = workloads(0.2).map(
      ({ waitSeconds, ...load }) =>
        farm({ ...load, workers: 2 })
          .run(waitSeconds)
          .tune(4)
          .conclude()?.verdict,
    );
    expect(shareOf(verdicts, (verdict) => verdict === 'helped' || verdict === 'hurt')).toBeLessThan(0.07);
    expect(shareOf(verdicts, (verdict) => verdict === 'no-change')).toBeGreaterThan(0.25);
  });

  test('a doubling helps, within six seconds, and its interval holds the truth', () => {
    const trials = workloads(0.15).map(({ waitSeconds, ...load }) => {
      const job = farm(load).run(waitSeconds).tune(2);
      return { ...job.conclude(), seconds: job.seconds - waitSeconds };
    });
    expect(shareOf(trials, ({ verdict }) => verdict === 'helped')).toBeGreaterThan(0.98);
    expect(shareOf(trials, ({ seconds }) => seconds <= 6)).toBeGreaterThan(0.95);
    expect(shareOf(trials, ({ interval }) => !!interval && interval[0] < 2 && interval[1] > 2)).toBeGreaterThan(0.9);
  });
});

describe('a trial', () => {
  test('records who, why, the prediction and the measure', () => {
    const job = farm().run(4).apply();
    expect(job.analysis.recommendation).toBeNull();
    const action = job.conclude();
    expect(action).toMatchObject({ from: 1, to: 2, who: 'ada', rule: 'too-few-workers', verdict: 'helped' });
    expect(action).toMatchObject({ why: expect.stringMatching(/always taken/), after: { unit: 'tasks/s' } });
    expect(action?.predictedGain).toBeCloseTo(2);
    expect(action?.measuredGain).toBeCloseTo(2, 0);
  });

  test.each<[string, Partial<Workload>, string]>([
    ['too short to count', { countsTasks: false }, 'bytes/s'],
    ['too long to count', { taskSeconds: 600 }, 'bytes/s'],
    ['several seconds long', { taskSeconds: 4 }, 'tasks/s'],
  ])('measures tasks that are %s', (_, load, unit) => {
    const action = farm(load).run(20).apply().conclude();
    expect(action).toMatchObject({ verdict: 'helped', before: { unit }, after: { unit } });
    expect(Math.abs((action?.measuredGain ?? 0) - 2)).toBeLessThan(0.2);
  });

  test('of a shrink waits for the workers to drain', () => {
    const action = farm({ workers: 4, taskSeconds: 2 }).run(21).tune(1).conclude();
    expect(action?.predictedGain).toBeCloseTo(0.5);
    expect(action?.measuredGain).toBeCloseTo(0.5, 1);
    expect(action?.after?.fromSeconds).toBeGreaterThanOrEqual(24);
  });

  test('leaves an earlier phase out of its baseline', () => {
    const job = farm({ taskSeconds: 0.1 }).run(10);
    job.load.taskSeconds = 0.5;
    expect(job.run(5).apply().conclude()?.before?.value).toBeCloseTo(2, 0);
  });

  test.each<[RegExp, (job: SimulatedFarm) => unknown]>([
    [/job ended/, (job) => job.analysis.end(job.seconds)],
    [/ran out of input/, (job) => Object.assign(job.load, { tasksLeft: 3 })],
    [/paused/, (job) => Object.assign(job.load, { paused: true })],
    [/Another farm/, (job) => Object.assign(job.load, { generation: 2 })],
    [/work itself changed/, (job) => Object.assign(job.load, { taskSeconds: 0.1 })],
    [/Another change/, (job) => job.tune(3)],
  ])('is inconclusive with the note %s', (note, disturb) => {
    const job = farm().run(5).apply().run(1);
    disturb(job);
    job.conclude();
    expect(job.analysis.actions[0]).toMatchObject({ verdict: 'inconclusive', measuredGain: null });
    expect(job.analysis.actions[0]?.note).toMatch(note);
  });

  test('is inconclusive if the program begins another phase', () => {
    const job = farm().run(5).apply().run(1);
    job.analysis.observe({ ...job.frames.at(-1), samples: undefined, phase: 'save' });
    expect(job.conclude()).toMatchObject({ verdict: 'inconclusive', note: expect.stringMatching(/another phase/) });
  });

  test.each([
    [2, 3, 'inconclusive'],
    [1, 2, 'helped'],
  ])('on work that grows steadily heavier, %i → %i workers is %s', (workers, to, verdict) => {
    const job = farm({ workers, taskSeconds: 0.05, noise: 0.01 });
    job.load.slowdown = () => 1.04 ** job.seconds;
    expect(job.run(12).tune(to).conclude()?.verdict).toBe(verdict);
  });

  test.each([
    [4, 'helped'],
    [2, 'inconclusive'],
  ])('after a warm-up that ends with the change, a third worker on %i cores is %s', (cores, verdict) => {
    const job = farm({ workers: 2, cores, taskSeconds: 0.05, noise: 0.01 });
    job.load.slowdown = () => 1.12 ** Math.max(0, 7 - job.seconds);
    expect(job.run(7).tune(3).conclude()?.verdict).toBe(verdict);
  });

  test('needs a baseline, and a knob that obeys', () => {
    expect(farm().run(1).tune(2).conclude()?.note).toMatch(/Too little work was measured before/);
    expect(farm({ obeys: false }).run(5).tune(2).conclude()?.note).toBe('After 20 s, workers had not reached 2.');
  });

  test('adds up the starters of one job', () => {
    const [one, other] = [farm(), farm({ starter: 'b', cores: 1 })];
    other.analysis = one.analysis;
    const runBoth = (seconds: number) => Array.from({ length: seconds }, () => [one.run(1), other.run(1)]);
    runBoth(8);
    expect(one.analysis.recommendation?.predictedGain).toBeCloseTo(1.5);
    one.apply();
    other.turn(2);
    runBoth(8);
    expect(one.analysis.actions[0]?.verdict).toBe('helped');
    expect(Math.abs((one.analysis.actions[0]?.measuredGain ?? 0) - 1.5)).toBeLessThan(0.15);
  });
});

describe('afterwards', () => {
  test('what helped is offered again after an undo', () => {
    const job = farm().run(5);
    const first = job.analysis.recommendation?.id;
    job.apply().conclude();
    expect(job.undo().conclude()).toMatchObject({ from: 2, to: 1, undoes: 1, verdict: 'hurt' });
    expect(job.analysis.undoable).toBeNull();
    expect(job.run(2).analysis.recommendation).toMatchObject({ from: 1, to: 2 });
    expect(job.analysis.recommendation?.id).not.toBe(first);
  });

  test.each([
    ['hurt', (busy: number) => busy ** 1.5],
    ['no-change', (busy: number) => busy],
  ])('what got "%s" is not offered again until the workload shifts', (verdict, slowdown) => {
    const job = farm({ cpuShare: 0.01, taskSeconds: 0.1, slowdown }).run(10);
    expect(job.apply().conclude()?.verdict).toBe(verdict);
    expect(job.run(10).analysis.recommendation).toBeNull();
    expect(job.undo().run(60).analysis.recommendation?.to ?? 1).toBeLessThan(4);
    job.load.taskSeconds = 0.5;
    expect(job.run(20).analysis.recommendation?.to).toBe(4);
  });
});

describe('requests', () => {
  const request = { knob: 'workers', value: 2, who: 'bo', atSeconds: 5 };

  test('two people who press Apply, or Undo, make one action', () => {
    const { analysis } = farm().run(5);
    const apply = { ...request, recommendation: analysis.recommendation?.id };
    const undo = { undoes: 1, who: 'bo', atSeconds: 5 };
    expect([apply, apply, undo, undo].map((one) => analysis.begin(one).isNew)).toEqual([true, false, true, false]);
    expect(analysis.actions.map(({ to }) => to)).toEqual([2, 1]);
  });

  test.each([
    [{ value: 65 }, 'Use a whole number from 1 to 64'],
    [{ value: 1.5 }, 'Use a whole number from 1 to 64'],
    [{ value: 1 }, 'already 1'],
    [{ knob: 'chunk' }, 'Its knobs are: workers'],
    [{ recommendation: 'old' }, 'no longer stands'],
    [{ undoes: 7 }, 'cannot be undone'],
  ])('%o is refused', (change, message) => {
    const { analysis } = farm().run(5);
    expect(() => analysis.begin({ ...request, ...change })).toThrow(message);
    expect(analysis.actions).toEqual([]);
  });

  test('an ended job cannot be tuned', () => {
    const { analysis } = farm().run(5);
    analysis.end(5);
    expect(analysis.recommendation).toBeNull();
    expect(() => analysis.begin(request)).toThrow('has ended');
  });
});
