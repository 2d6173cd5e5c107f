import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseRule } from '../rules/index.ts';
import { SimulatedFarm } from '../simulated-farm.fixture.ts';

const rule = parseRule(
  readFileSync(new URL('../../rules/too-few-workers.yaml', import.meta.url), 'utf8'),
  'too-few-workers.yaml',
);
const farm = (load = {}) =>
  new SimulatedFarm([rule], { warns: false, workers: 2, cpuShare: 0.005, taskSeconds: 0.1, ...load });
const keeps = ({ analysis }: SimulatedFarm) =>
  analysis.orders.flatMap(({ command }) => (command.kind === 'keep' ? command.value : []));

test('the fallback is the last value that had a verdict, however many changes came since', () => {
  const job = farm().run(8).tune(4);
  expect(job.analysis.fallback).toBe(2);
  job.conclude();
  expect(job.run(5).tune(6).analysis.fallback).toBe(4);
  job.run(1).tune(4);
  expect(job.analysis.fallback).toBeUndefined();
});

test('an undo, and a change that cannot be tried, have none', () => {
  const job = farm().run(8).tune(4);
  job.conclude();
  expect(job.undo().analysis.fallback).toBeUndefined();
  expect(farm().run(1).tune(4).analysis.fallback).toBeUndefined();
});

test("a starter is told to keep a person's change once it has any verdict, and not before", () => {
  const job = farm({ workers: 4 }).run(8);
  job.load.fallbacks = { workers: 4 };
  expect(keeps(job.tune(1))).toEqual([]);
  expect(job.conclude()?.verdict).toBe('hurt');
  expect(keeps(job)).toEqual([1]);
});

test("the tuner's own failed change is never kept, though its undo has yet to be sent", () => {
  const job = farm({ slowdown: (busy: number) => (busy > 2 ? 20 : 1) });
  job.analysis.setAuto(true);
  while (job.analysis.actions.length === 0) job.run(1);
  job.load.fallbacks = { workers: 2 };
  job.analysis.steer = () => undefined;
  expect(job.conclude()?.verdict).toBe('hurt');
  expect(keeps(job)).toEqual([]);
});

test('a trial that the starter abandoned has no gain, even if the change had not taken effect', () => {
  const job = farm({ obeys: false }).run(8);
  job.load.fallbacks = { workers: 2 };
  job.tune(8).load.fallbacks = {};
  expect(job.turn(2).analysis.actions).toMatchObject([
    { verdict: 'inconclusive', measuredGain: null, note: expect.stringContaining('took the change back') },
  ]);
});
