import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { chunkedFarm, DeclaredJob, dividedWork, pipeline } from '../declared-job.fixture.ts';
import { faultsOf } from '../faults.fixture.ts';
import { JobAnalysis } from '../index.ts';
import { parseRule } from '../rules/index.ts';
import { SimulatedFarm, type Workload } from '../simulated-farm.fixture.ts';
import { median } from '../statistics.ts';

const FOLDER = new URL('../../rules/', import.meta.url);
const rules = readdirSync(FOLDER)
  .sort()
  .map((name) => parseRule(readFileSync(new URL(name, FOLDER), 'utf8'), name));

function auto(load: Partial<Workload>, ownRules = rules) {
  const job = new SimulatedFarm(ownRules, { warns: false, ...load });
  job.analysis.setAuto(true);
  return job;
}

const steps = ({ analysis }: { analysis: JobAnalysis }) => analysis.actions.map(({ to }) => to);
const WAITING = { cpuShare: 0.005, taskSeconds: 0.1 };
const server = (capacity: number) => ({ ...WAITING, slowdown: (busy: number) => 1 + (busy / capacity) ** 2 });
const cliff = (capacity: number) => ({ ...WAITING, slowdown: (busy: number) => Math.max(1, busy / capacity) ** 1.5 });

/** The true throughput at a count, as a share of the best. */
function shareOfBest({ cores, cpuShare, slowdown }: Workload, workers: number): number {
  const rate = (count: number) => Math.min(count, cores / cpuShare) / slowdown(count);
  return rate(workers) / Math.max(...Array.from({ length: 64 }, (_, index) => rate(index + 1)));
}

/** Over the next few seconds, so that a brief try of another count does not hide where it stands. */
const settledShare = (job) => median(Array.from({ length: 7 }, () => shareOfBest(job.load, job.run(1).load.workers)));

/** For each of many seeds, the share of the best throughput after each second. */
const runs = (load: Partial<Workload>, seconds: number) =>
  fc.sample(fc.noBias(fc.nat()), { seed: 1, numRuns: 5 }).map((seed) => {
    const job = auto({ ...load, seed });
    return Array.from({ length: seconds }, () => shareOfBest(job.load, job.run(1).load.workers));
  });

describe('over many seeds', () => {
  test.each<[string, Partial<Workload>, number]>([
    ['tasks that compute', { cores: 8, taskSeconds: 0.2 }, 15],
    ['tasks that wait', WAITING, 15],
    ['a server that slows', server(8), 15],
    ['a server with a cliff', cliff(8), 20],
    ['a peak between two steps', { ...server(8), workers: 4 }, 15],
    ['far too many, at the limit', { ...server(12), taskSeconds: 0.02, workers: 64 }, 15],
    ['too many, with room for more', { ...cliff(8), taskSeconds: 0.04, workers: 24 }, 25],
  ])('%s: nine tenths of the best is reached and kept', (_, load, seconds) => {
    const all = runs(load, 45).map((shares) => shares.map((_, at) => median(shares.slice(at, at + 7))));
    expect(all.filter((shares) => (shares[seconds - 1] ?? 0) >= 0.9).length).toBeGreaterThanOrEqual(4);
    expect(all.filter((shares) => Math.min(...shares.slice(30, 38)) >= 0.9).length).toBeGreaterThanOrEqual(4);
  });

  test.each<[string, Partial<Workload>]>([
    ['tasks that compute', { workers: 2 }],
    ['tasks that wait', { ...WAITING, workers: 64 }],
    ['a server that slows', { ...server(8), taskSeconds: 0.04, workers: 8 }],
    ['a server with a cliff', { ...cliff(8), workers: 8 }],
  ])('%s: from the best start, 60 s lose at most a twentieth', (_, load) => {
    const shares = runs(load, 60).flat();
    expect(shares.reduce((total, share) => total + share) / shares.length).toBeGreaterThan(0.95);
  });
});

describe('the tuner', () => {
  test('only advises until it is switched on', () => {
    const job = new SimulatedFarm(rules, { warns: false }).run(10);
    expect(steps(job)).toEqual([]);
    job.analysis.setAuto(true);
    expect(job.run(10).analysis.actions).toMatchObject([{ who: 'auto', rule: 'too-few-workers', verdict: 'helped' }]);
  });

  test.each([
    ['hurt', (busy: number) => busy ** 1.5],
    ['no gain', (busy: number) => busy],
  ])('undoes growth that got "%s", and tries it again ever more seldom', (_, slowdown) => {
    const job = auto({ ...WAITING, slowdown, max: { workers: 2 } }).run(300);
    const [first, second, ...later] = job.analysis.actions;
    expect([first, second]).toMatchObject([
      { to: 2, verdict: expect.not.stringMatching('helped') },
      { to: 1, who: 'auto', undoes: 1 },
    ]);
    expect(later.length).toBeLessThan(12);
    Object.assign(job.load, { slowdown: () => 1, taskSeconds: 0.3 });
    expect(job.run(15).load.workers).toBe(2);
  });

  test('follows a best setting that moves', () => {
    const job = auto({ ...server(24), taskSeconds: 0.03 }).run(40);
    job.load.slowdown = server(6).slowdown;
    expect(settledShare(job.run(20))).toBeGreaterThan(0.9);
  });

  test.each([6, 7, 8, 9, 10, 11, 12])('notices a shift at %i s, while it is trying other counts', (seconds) => {
    const job = auto({ ...server(4), taskSeconds: 0.03, workers: 4 }).run(seconds);
    job.load.slowdown = server(24).slowdown;
    expect(settledShare(job.run(35)), steps(job).join()).toBeGreaterThan(0.9);
  });

  test('stays within the maximum and free memory', () => {
    expect(steps(auto({ ...WAITING, max: { workers: 6 } }).run(40))).toEqual([4, 6]);
    const greedy = parseRule('{ id: more, when: true, say: More., action: { knob: workers, value: 64 } }', 'rule');
    const job = auto({ ...WAITING, host: { 'host.memoryAvailableBytes': 3e8 } }, [greedy]);
    expect(steps(job.run(5))).toEqual([3]);
  });

  test('leaves a knob that a person set, until it is switched on again', () => {
    const job = auto(WAITING).run(2).tune(2).run(30);
    expect(steps(job)).toEqual([2]);
    expect(job.analysis.advice).toMatch(/a person set it/);
    job.analysis.setAuto(true);
    expect(steps(job.run(1))).toEqual([2, 8]);
  });

  test('turns a knob with a warning only if it was given a maximum', () => {
    const job = auto({ warns: true }).run(20);
    expect(steps(job)).toEqual([]);
    expect(job.analysis.advice).toMatch(/interleave.*--max workers=N/);
    expect(steps(auto({ warns: true, max: { workers: 8 } }).run(20))).toEqual([2]);
  });

  test('thins a crowd on full cores, and keeps the change', () => {
    const job = auto({ workers: 16, taskSeconds: 0.05 }).run(60);
    expect(job.analysis.actions[0]).toMatchObject({ to: 2, rule: 'too-many-workers' });
    expect(steps(job)).toEqual([2]);
  });

  test('does not churn when a grow rule and a shrink rule both hold', () => {
    const shrink = parseRule('{ id: fewer, when: true, say: Fewer., action: { knob: workers, value: 1 } }', 'rule');
    expect(steps(auto({ workers: 2, cores: 4 }, [...rules, shrink]).run(200))).toEqual([4, 1, 4]);
  });

  test('draws its curve in real units, through what it measured', () => {
    const model = auto(server(8)).run(30).analysis.views.model();
    expect(model).toMatchObject({ knob: 'workers', unit: 'tasks/s' });
    for (const { value, throughput } of model.measured) {
      const { low, high } = model.curve.find((point) => point.value === value);
      expect([low < 1.05 * throughput, high > 0.95 * throughput]).toEqual([true, true]);
    }
    expect(Math.abs((model?.curve.find(({ value }) => value === model.value)?.throughput ?? 0) - 40)).toBeLessThan(5);
    expect(model?.economical).toBeLessThanOrEqual(model?.fastest ?? 0);
  });

  test('opens what was saved before it had a switch', () => {
    const job = new SimulatedFarm(rules, { warns: false }).run(5).apply().run(1);
    const newer = /^(auto|held|max|turnedSeconds|setbacks|byThreads|lastMeasured|chart|coresPerWorker)$/;
    const isKnob = (owner: object) => 'requested' in owner;
    const saved = JSON.stringify(job.analysis.save(), function (key, value) {
      return newer.test(key) && !isKnob(this) ? undefined : value;
    });
    job.analysis = new JobAnalysis({ rules }, JSON.parse(saved), job.frames);
    expect([job.analysis.auto, job.analysis.views.model(), job.conclude()?.verdict]).toEqual([false, null, 'helped']);
  });
});

describe('a declared pattern', () => {
  const expectPredicted = ({ analysis }: DeclaredJob) => {
    for (const { predictedGain, measuredGain } of analysis.actions) {
      expect((predictedGain ?? 0) / (measuredGain ?? 0)).toBeCloseTo(1, 1);
    }
  };

  test('tiny tasks get larger chunks, once', () => {
    const job = new DeclaredJob(rules, chunkedFarm(3e-6, 1)).run(40);
    expect(job.analysis.actions).toMatchObject([{ rule: 'chunks-too-small', to: 1024, verdict: 'helped' }]);
    expectPredicted(job);
    expect(faultsOf(new DeclaredJob(rules, chunkedFarm(5e-3, 1)).run(20).analysis)).toEqual([]);
  });

  test('a full master is named, and gets no more workers', () => {
    const { analysis } = new DeclaredJob(rules, chunkedFarm(1e-3, 8, 1e-3)).run(20);
    expect([faultsOf(analysis).map(({ id }) => id), analysis.actions]).toEqual([['master-bound'], []]);
  });

  test('the slow stage is named, and sized to the free cores', () => {
    const program = () => pipeline({ read: 0.001, zip: 0.02, write: 0.002 }, 1);
    const { analysis } = new DeclaredJob(rules, program(), false).run(4);
    expect(faultsOf(analysis)).toMatchObject([{ id: 'slow-stage', focus: '/Pattern/zip' }]);
    expect(analysis.recommendation).toMatchObject({ knob: 'replicas.zip', from: 1, to: 2 });
    expect(analysis.views.model()).toMatchObject({ value: 3, fastest: 2, measured: [{ throughput: 50 }] });
    expect(analysis.views.model()?.mapping?.stages).toMatchObject([
      { merged: true },
      { replicas: 2 },
      { merged: true },
    ]);
    const job = new DeclaredJob(rules, program()).run(40);
    expect(job.analysis.actions).toMatchObject([{ to: 2, verdict: 'helped' }]);
    expectPredicted(job);
  });

  test('the slow stage gets what the budget of workers leaves', () => {
    const program = pipeline({ read: 0.005, get: 0.05, write: 0.005 });
    program.settings.workers = 3;
    const job = new DeclaredJob(rules, program).run(40);
    expect(job.analysis.actions).toMatchObject([{ knob: 'replicas.get', to: 3, verdict: 'helped' }]);
    expectPredicted(job);
  });

  test('tiny leaves get a larger cutoff, once', () => {
    const job = new DeclaredJob(rules, dividedWork(3e-6, 4)).run(40);
    expect(job.analysis.actions).toMatchObject([{ knob: 'cutoff', rule: 'chunks-too-small', verdict: 'helped' }]);
    expectPredicted(job);
  });

  test('two equally slow stages grow in turn', () => {
    const job = new DeclaredJob(rules, pipeline({ get: 0.05, put: 0.05, log: 0.001 })).run(40);
    expect(job.program.settings).toEqual({ 'replicas.get': 16, 'replicas.put': 16, 'replicas.log': 1 });
    expectPredicted(job);
  });

  test('replicas that gain nothing are taken back', () => {
    expect(steps(new DeclaredJob(rules, pipeline({ get: 0.05, log: 0.001 }, 0, 1)).run(120))).toEqual([4, 1, 2, 1]);
  });

  test('a restart at any second changes nothing', () => {
    const start = () => new DeclaredJob(rules, pipeline({ get: 0.05, put: 0.02, log: 0.001 }));
    const expected = start().run(25).analysis.save();
    for (let seconds = 1; seconds < 25; seconds++) {
      const job = start().run(seconds);
      job.analysis = new JobAnalysis({ rules }, JSON.parse(JSON.stringify(job.analysis.save())), job.frames);
      expect(job.run(25 - seconds).analysis.save()).toEqual(expected);
    }
  });
});

describe('workers and threads', () => {
  // A task's threads speed it up by this power of their number, and each worker needs its own memory.
  const pool = (power, load) => {
    const job = auto({ cores: 16, workers: 2, threads: 8, taskSeconds: 0.4, ...load });
    const crowding = load.slowdown ?? (() => 1);
    job.load.slowdown = (busy) => crowding(busy) / job.load.threads ** power;
    const { workers, threads } = job.run(60).load;
    return { workers, threads };
  };

  test('threads that scale badly are traded for workers, though either change alone hurts', () => {
    const { workers, threads } = pool(0.5, {});
    expect([threads, workers >= 15]).toEqual([1, true]);
  });

  test('where the workers are bounded, the threads fill the cores', () => {
    expect(pool(0.5, { max: { workers: 4 } })).toEqual({ workers: 4, threads: 4 });
  });

  test('where workers get in the way of each other, the trade is taken back', () => {
    expect(pool(0.95, { slowdown: (busy) => Math.max(1, busy / 2) ** 0.6 }).threads).toBe(8);
  });
});

describe('the rules bound the search', () => {
  const growing = (text) => parseRule(`{ id: more, say: More., ${text} }`, 'rule');
  const WANTS_MORE = 'when: "model.bestWorkers > farm.workers"';

  test('by the value that they ask for', () => {
    const rule = growing(`${WANTS_MORE}, action: { knob: workers, value: "min(model.bestWorkers, 6)" }`);
    expect(Math.max(...steps(auto(WAITING, [rule]).run(60)))).toBe(6);
  });

  test('by how long they must hold', () => {
    const rule = growing(`${WANTS_MORE}, for: 20s, action: { knob: workers, value: model.bestWorkers }`);
    const times = auto(WAITING, [rule])
      .run(50)
      .analysis.actions.map(({ atSeconds }) => atSeconds);
    expect(times).toEqual([20, 40]);
  });

  test('and with none that may act, nothing is tried', () => {
    const rule = growing(`${WANTS_MORE}, mode: advise, action: { knob: workers, value: model.bestWorkers }`);
    expect(steps(auto(WAITING, [rule]).run(30))).toEqual([]);
  });
});

test('it settles only where it has measured a count on either side, and looks again ever more seldom', () => {
  const job = auto({ ...cliff(12), workers: 12 }).run(25);
  const measured = job.analysis.views.model().measured.map(({ value }) => value);
  expect([Math.min(...measured) < job.load.workers, Math.max(...measured) > job.load.workers]).toEqual([true, true]);
  job.run(100).load.slowdown = cliff(40).slowdown;
  expect(settledShare(job.run(150))).toBeGreaterThan(0.9);
});
