import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { grantOf } from '../grant.ts';
import { JobAnalysis } from '../index.ts';
import { parseRule } from '../rules/index.ts';
import { SimulatedFarm, type Workload } from '../simulated-farm.fixture.ts';

const FOLDER = new URL('../../rules/', import.meta.url);
const rules = readdirSync(FOLDER).map((name) => parseRule(readFileSync(new URL(name, FOLDER), 'utf8'), name));
const MB = 1e6;

function auto(load: Partial<Workload>) {
  const job = new SimulatedFarm(rules, { warns: false, workers: 2, cpuShare: 0.005, taskSeconds: 0.1, ...load });
  job.analysis.setAuto(true);
  return job;
}

const steps = ({ analysis }: SimulatedFarm) => analysis.actions.map(({ to }) => to);
const grant = (bytes: number) => ({ grant: { bytes, starterBytes: 0 } });

test('the tuner ends at what fits, never passes it, and says why it stopped', () => {
  const holds = fc.property(fc.integer({ min: 2, max: 20 }), fc.boolean(), fc.nat(), (fits, isCgroup, seed) => {
    const bytes = (fits + 0.6) * 100 * MB * 1.03;
    const job = auto({ seed, ...(isCgroup ? { host: { 'memory.limitBytes': bytes } } : grant(bytes)) }).run(40);
    expect(Math.max(2, ...steps(job))).toBeLessThanOrEqual(fits);
    // A last step that would gain little is not worth a trial.
    expect(job.load.workers * 1.15).toBeGreaterThanOrEqual(fits);
    expect(job.analysis.advice).toContain(`room for no more than ${fits} workers in its memory limit`);
  });
  fc.assert(holds, { seed: 1, numRuns: 12 });
});

test('what others hold in the same cgroup is not room', () => {
  const job = auto({ host: { 'memory.limitBytes': 2000 * MB, 'memory.roomBytes': 50 * MB } }).run(20);
  expect(steps(job)).toEqual([]);
});

test("a task's brief peak counts, though no sample of the job shows it", () => {
  expect(steps(auto({ ...grant(1000 * MB), host: { 'farm.taskPeakBytes': 300 * MB } }).run(30))).toEqual([3]);
});

test('memory that is still rising is not taken for the peak', () => {
  const job = auto(grant(1000 * MB));
  for (let second = 1; second <= 20; second++) {
    job.load.host = { 'memory.bytes': second * 20 * MB };
    job.run(1);
  }
  expect(steps(job)).toEqual([]);
});

test("when tasks grow, the tuner takes back its own workers, and never the job's", () => {
  const job = auto(grant(900 * MB)).run(20);
  job.load.host = { 'farm.taskPeakBytes': 200 * MB };
  expect(steps(job.run(30))).toEqual([8, 4]);
  expect(job.analysis.actions[1]?.why).toContain('8 workers may not fit in its memory limit');
  job.load.host = { 'farm.taskPeakBytes': 800 * MB };
  expect(steps(job.run(30))).toEqual([8, 4, 2]);
});

test('a farm that the cores hold back is not said to lack memory', () => {
  expect(auto({ ...grant(250 * MB), cpuShare: 1 }).run(20).analysis.advice).toBeNull();
});

test("the peak that added workers made is told apart, and a later step's is the job's own", () => {
  const job = auto({ max: { workers: 8 } }).run(20);
  const extraOf = (analysis = job.analysis) => analysis.workersOf(['a']).extraWorkersBytes / MB;
  expect(extraOf()).toBeCloseTo(600);
  expect(extraOf(new JobAnalysis({ rules }, job.analysis.save()))).toBeCloseTo(600);
  Object.assign(job.load, { hasKnob: false, generation: 0, host: { 'memory.bytes': 700 * MB } });
  job.run(3);
  expect(extraOf()).toBeCloseTo(100);
});

test("the tasks of a Slurm step share their node's grant, and --memory is the job's alone", () => {
  const node = { cpus: 8, ownCpus: 2, ownTasks: 1 };
  expect(grantOf({ slurm: { node, memory: { bytes: 800, isPerCpu: false } } })).toMatchObject({ bytes: 200 });
  expect(grantOf({ slurm: { node, memory: { bytes: 800, isPerCpu: true } } })).toMatchObject({ bytes: 1600 });
  expect(grantOf({ memoryLimitBytes: 5 })).toEqual({ bytes: 5, starterBytes: 0 });
  expect(grantOf({})).toBeUndefined();
});
