import { expect, test } from 'vitest';
import { DeclaredWork } from './work.ts';

/** Two workers that each take a quarter of a second over an item. */
const at = (seconds, more) => ({
  run: 'a',
  atSeconds: seconds,
  workers: 2,
  busySeconds: 2 * seconds,
  started: 8 * seconds + 2,
  finished: 8 * seconds,
  taskSeconds: 2 * seconds,
  taskSquares: seconds / 2,
  ...more,
});
const take = (work) => Object.fromEntries(work.take(1.5));

test("rates come from the reporter's own clock, and what it does not report is left out", () => {
  const work = new DeclaredWork();
  for (const seconds of [10, 10.5, 11.5]) work.report('work.farm', at(seconds));
  const values = take(work)['/Pattern/farm'];
  expect(values).toMatchObject({ 'farm.busyWorkers': 2, 'farm.tasksPerSecond': 8, 'farm.taskSeconds': 0.25 });
  expect(Object.keys(values).filter((name) => /bytes|message|total/i.test(name))).toEqual([]);
  expect(take(work)).toEqual({});
});

test("a pipeline's throughput is that of its last stage", () => {
  const work = new DeclaredWork();
  work.lastStage = 'zip';
  for (const seconds of [0, 1]) {
    work.report('work.stage.zip', at(seconds, { workers: 3 }));
    work.report('work.stage.hash', at(seconds));
  }
  const workers = Object.entries(take(work)).map(([focus, values]) => [focus, values['farm.workers']]);
  expect(Object.fromEntries(workers)).toEqual({ '/Pattern/hash': 2, '/Pattern/zip': 3, '/Pattern/farm': 3 });
});

test('a new run is a new farm, and a reporter that falls silent is forgotten', () => {
  const work = new DeclaredWork();
  const generations = ['a', 'b'].map((run) => {
    for (const seconds of [0, 1]) work.report('work.farm', at(seconds, { run }));
    return take(work)['/Pattern/farm']['farm.generation'];
  });
  expect(new Set(generations).size).toBe(2);
  for (let sample = 0; sample < 3; sample++) take(work);
  expect(work.isActive).toBe(false);
});
