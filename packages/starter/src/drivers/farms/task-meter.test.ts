import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TaskMeter } from './task-meter.ts';

/** Watches workers that each run tasks of one length back to back, and returns the fifth second's values. */
function watch(workers, taskSeconds) {
  const meter = new TaskMeter();
  const offset = (worker) => (worker * taskSeconds) / workers;
  const startOf = (pid) => Math.floor(pid / workers) * taskSeconds - offset(pid % workers);
  let [now, values] = [0, {}];
  for (let second = 1; second <= 5; second++) {
    for (; now < second; now += meter.pollSeconds) {
      const pids = Array.from({ length: workers }, (_, w) => Math.floor((now + offset(w)) / taskSeconds) * workers + w);
      meter.look(now, pids, startOf);
    }
    values = meter.take();
  }
  return values;
}

const workerCounts = fc.integer({ min: 1, max: 16 });
const secondsBetween = (least, most) => fc.integer({ min: least * 1000, max: most * 1000 }).map((ms) => ms / 1000);

test('tasks of 100 ms and more are counted and timed', () => {
  const holds = (workers, taskSeconds) => {
    const values = watch(workers, taskSeconds);
    expect(values['farm.busyWorkers']).toBeCloseTo(workers);
    expect(values['farm.taskSeconds']).toBeCloseTo(taskSeconds);
    expect(Math.abs(values['farm.tasksPerSecond'] - workers / taskSeconds)).toBeLessThan(1.2);
  };
  fc.assert(fc.property(workerCounts, secondsBetween(0.1, 0.8), holds), { seed: 1 });
});

test('tasks too short to see get no count at all', () => {
  const holds = (workers, taskSeconds) => expect(watch(workers, taskSeconds)['farm.tasksPerSecond']).toBeUndefined();
  fc.assert(
    fc.property(workerCounts, secondsBetween(0.001, 0.05), (...args) => void holds(...args)),
    { seed: 1 },
  );
});
