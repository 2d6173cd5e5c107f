import type { Action, Job } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { lessonOf } from './lesson.ts';
import { MiB } from './runs.fixture.ts';

function learn(changes: object) {
  const totals = { wallSeconds: 10, cpuSeconds: 20, peakMemoryBytes: 90 * MiB };
  const plain = { state: 'succeeded', attached: false, outOfMemory: false, submission: null, actions: [], events: [] };
  return lessonOf({ ...plain, totals, timeSpent: { running: 20, waiting: 0 }, ...changes } as unknown as Job, null);
}

test('only a success that was seen from its start is a whole run', () => {
  expect(learn({})).toMatchObject({ isLowerBound: false, cores: 2, seconds: 10 });
  const cut = [
    { state: 'failed' },
    { state: 'cancelled' },
    { state: 'lost' },
    { attached: true },
    { outOfMemory: true },
  ];
  for (const changes of cut) expect(learn(changes)?.isLowerBound).toBe(true);
});

test('an instant failure and a job that never started teach nothing', () => {
  const totals = { wallSeconds: 0.01, cpuSeconds: 0, peakMemoryBytes: MiB };
  expect(learn({ totals })).toBeDefined();
  expect(learn({ totals, state: 'failed' })).toBeUndefined();
  expect(
    learn({ totals: { ...totals, wallSeconds: 0 }, state: 'cancelled', submission: { attempts: [] } }),
  ).toBeUndefined();
});

test('a job that died at an enforced limit had reached it', () => {
  const attempts = [{ enforced: { memory: true }, allocation: { memoryBytes: 200 * MiB } }];
  expect(learn({ state: 'failed', outOfMemory: true, submission: { attempts } })?.peakMemoryBytes).toBe(200 * MiB);
});

test('a starved job wanted more cores, within a fourfold step', () => {
  const wanted = [20, 2000].map((waiting) => learn({ timeSpent: { running: 20, waiting } })?.wantedCores);
  expect(wanted).toEqual([4, 8]);
});

test.for([
  ['1 4 helped 3, 4 8 helped 1.5', [8, 4.5]],
  ['1 4 helped 3, 4 16 hurt 0.5, 16 4 helped 2', [4, 3]],
  ['1 4 helped 3, 4 8 inconclusive 1.4', [4, 3]],
  ['1 4 helped 3, 4 1 hurt 0.3', []],
  ['4 1 hurt 0.25, 1 2 helped 2', []],
  ['1 4 no-change 1.02', []],
] as const)('the setting that is kept of "%s" is %j', ([story, kept]) => {
  const actions = story.split(', ').map((step) => {
    const [from, to, verdict, gain] = step.split(' ');
    return { knob: 'workers', from: Number(from), to: Number(to), verdict, measuredGain: Number(gain) } as Action;
  });
  expect(learn({ actions })?.settings.flatMap(({ value, gain }) => [value, gain])).toEqual(kept);
});

test('the memory of workers that were added to a run is not learned, nor a death that they caused', () => {
  expect(learn({ extraWorkersBytes: 60 * MiB })?.peakMemoryBytes).toBe(30 * MiB);
  expect(learn({ extraWorkersBytes: 60 * MiB, outOfMemory: true })).toMatchObject({ diedOfMemory: false });
});
