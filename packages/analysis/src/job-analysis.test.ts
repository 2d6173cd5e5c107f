import { readFileSync } from 'node:fs';
import { type JobState, stillHolds } from '@scansion/protocol';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { faultsOf } from './faults.fixture.ts';
import { JobAnalysis, REPLAY_SECONDS } from './index.ts';
import { parseRule } from './rules/index.ts';
import { SimulatedFarm, type Workload } from './simulated-farm.fixture.ts';

const rules = [parseRule(readFileSync(new URL('../rules/too-few-workers.yaml', import.meta.url), 'utf8'), 'rule')];
const farm = (load?: Partial<Workload>) => new SimulatedFarm(rules, load);

describe('diagnosis', () => {
  test('one worker beside an idle core is found in four seconds', () => {
    const job = farm().run(3);
    expect(faultsOf(job.analysis)).toEqual([]);
    job.run(1);
    expect(faultsOf(job.analysis)).toMatchObject([{ id: 'too-few-workers', focus: '/Pattern/xargs' }]);
    expect(faultsOf(job.analysis)[0]?.evidence).toContainEqual(
      expect.objectContaining({ name: 'farm.workers', value: 1 }),
    );
    expect(job.headline).toEqual({
      text: 'Its one worker is always taken, while 1 core is idle.',
      tone: 'warning',
      finding: { id: 'too-few-workers', focus: '/Pattern/xargs' },
    });
    expect(job.analysis.recommendation).toMatchObject({ from: 1, to: 2, warning: 'Output may interleave.' });
    expect(job.analysis.recommendation?.predictedGain).toBeCloseTo(2);
    expect(job.analysis.advice).toBeNull();
  });

  test.each<[string, Partial<Workload>, number | undefined]>([
    ['a browser takes part of the idle core', { otherCores: 0.4 }, 2],
    ['tasks keep most of a core busy', { cpuShare: 0.9 }, 2],
    ['a step is at most fourfold', { cores: 32 }, 4],
    ['tasks that wait go past the core count', { workers: 2, cpuShare: 0.01 }, 8],
    ['tasks that wait need no idle core', { workers: 2, cpuShare: 0.01, host: { 'host.idleCores': 0 } }, 8],
    ['the knob has a maximum', { workers: 32, cpuShare: 0 }, 64],
    ['memory is short', { cores: 8, host: { 'host.memoryAvailableBytes': 1.5e8 } }, 2],
    ['a quota is used up', { host: { 'cpu.usableCores': 1 } }, undefined],
    ['the cores are full', { workers: 2 }, undefined],
    ['others fill the cores', { otherCores: 0.9 }, undefined],
    ['the farm is draining', { workers: 8, cores: 32, tasksLeft: 7, taskSeconds: 60 }, undefined],
  ])('%s', (_, load, workers) => {
    const { analysis } = farm(load).run(6);
    expect(analysis.recommendation?.to).toBe(workers);
    expect(faultsOf(analysis)).toHaveLength(workers ? 1 : 0);
  });

  test('a job of one second gets nothing, even from a rule that always holds', () => {
    const job = new SimulatedFarm([parseRule('{ id: always, when: true, say: Yes. }', 'rule')]).run(1);
    expect(faultsOf(job.analysis)).toEqual([]);
    expect(faultsOf(job.run(1).analysis)).toMatchObject([{ id: 'always', focus: '/Machine/a' }]);
  });

  test('a farm with no knob gets advice, which outlasts the job', () => {
    const { analysis } = farm({ hasKnob: false }).run(5);
    expect(analysis.recommendation).toBeNull();
    analysis.end(5);
    expect(analysis.advice).toBe('Next time, add -P 2.');
    expect(faultsOf(analysis)[0]?.spans).toEqual([{ fromSeconds: 2, toSeconds: 5 }]);
  });

  test('a short burst of other load changes neither the finding nor the recommendation', () => {
    const job = farm().run(10);
    const advised = job.analysis.recommendation?.id;
    job.load.host = { 'host.idleCores': 0 };
    expect(faultsOf(job.run(4).analysis).map(stillHolds)).toEqual([true]);
    job.load.host = {};
    expect(job.run(5).analysis.recommendation?.id).toBe(advised);
    expect(faultsOf(job.analysis)[0]?.spans).toHaveLength(1);
  });

  test('when grow and shrink rules both hold, there is one decision', () => {
    const shrink = parseRule('{ id: fewer, when: true, say: Fewer., action: { knob: workers, value: 1 } }', 'rule');
    const job = new SimulatedFarm([...rules, shrink], { workers: 2, cores: 4 }).run(4);
    const advised = Array.from({ length: 10 }, () => job.run(1).analysis.recommendation?.to);
    expect(new Set(advised)).toEqual(new Set([4]));
  });

  test('a finding that comes and goes for hours stays small', () => {
    const job = farm();
    for (let cycle = 0; cycle < 300; cycle++) {
      job.load.otherCores = cycle % 2;
      job.run(12);
    }
    expect(faultsOf(job.analysis)[0]?.spans).toHaveLength(50);
    expect(faultsOf(job.analysis)[0]?.spans[0]?.fromSeconds).toBe(2);
    expect(JSON.stringify(job.analysis.save()).length).toBeLessThan(12_000);
  });
});

describe('the headline', () => {
  test.each<[Partial<Workload>, number, string]>([
    [{}, 1, 'Just started: taking the first readings.'],
    [{ paused: true }, 3, 'Paused: it does no work until it is continued.'],
    [{ workers: 2, cpuShare: 0.95 }, 5, 'Nothing holds this job back. The job computes on 1.9 of 2 cores.'],
    [{}, 2, 'It keeps 1 of 2 cores busy.'],
    [{ workers: 6 }, 5, 'The job waits for a core 67% of the time: 6 busy threads share 2 cores.'],
    [{ cpuShare: 0.01 }, 5, 'It mostly sleeps, using 0.01 of 2 cores.'],
  ])('of %o after %i s', (load, seconds, text) => {
    expect(new SimulatedFarm([], load).run(seconds).headline.text).toBe(text);
  });

  test('follows a trial, and sums it up at the end', () => {
    const job = farm().run(5).apply();
    expect(job.headline.text).toBe('Measuring what changing workers from 1 to 2 does.');
    job.conclude();
    expect(job.headline.text).toMatch(/^Changing workers from 1 to 2 helped: it runs [\d.]+× as fast\.$/);
    expect(job.run(25).headline.text).toMatch(/^Nothing holds this job back/);
    const ended = (state: JobState) =>
      job.analysis.headline({ state, exitCode: 3, totals: { wallSeconds: 40, cpuSeconds: 60 } }).text;
    expect(ended('succeeded')).toMatch(/^Succeeded in 40 s; changing workers from 1 to 2 made it [\d.]+× as fast\.$/);
    job.undo();
    expect(ended('succeeded')).toBe('Succeeded in 40 s, keeping 1.5 cores busy on average.');
    expect(ended('failed')).toBe('Failed with exit code 3 after 40 s.');
    expect(ended('cancelled')).toBe('Cancelled after 40 s.');
    expect(ended('lost')).toBe('Contact was lost after 40 s, so its end is unknown: it may still be running.');
  });
});

test('a restart at any second changes no conclusion', () => {
  const story = (seed: number, startSeconds: number, restartSeconds?: number) => {
    const job = farm({ seed, noise: 0.1 });
    const seen = [];
    while (job.seconds < startSeconds + 30) {
      job.run(1);
      if (job.seconds === startSeconds) job.tune(2);
      if (job.seconds === startSeconds + 15) job.undo();
      if (job.seconds === restartSeconds) {
        const recent = job.frames.filter(({ atSeconds }) => atSeconds > job.seconds - REPLAY_SECONDS);
        job.analysis = new JobAnalysis({ rules }, JSON.parse(JSON.stringify(job.analysis.save())), recent);
      }
      seen.push([job.analysis.save(), job.analysis.recommendation, job.headline]);
    }
    return seen;
  };
  fc.assert(
    fc.property(fc.nat(), fc.constantFrom(5, 130), fc.integer({ min: -4, max: 29 }), (seed, start, offset) => {
      expect(story(seed, start, start + offset)).toEqual(story(seed, start));
    }),
    { seed: 1, numRuns: 25 },
  );
});
