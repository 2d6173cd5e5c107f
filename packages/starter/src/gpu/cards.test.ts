import { GPU_CLASSES, gpuAccountOf } from '@scansion/protocol';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JobCards } from './cards.ts';

const share = fc.double({ min: 0, max: 1, noNaN: true });
const pid = fc.integer({ min: 1, max: 3 });
const reading = fc.record({
  busy: fc.option(share),
  usedBytes: fc.option(fc.nat(2 ** 31 - 1)),
  watts: fc.option(fc.nat(700)),
  processes: fc.option(
    fc.uniqueArray(fc.record({ pid, isCompute: fc.boolean(), memoryBytes: fc.option(fc.nat(2 ** 30)) }), {
      selector: (each) => each.pid,
    }),
  ),
  shares: fc.option(fc.uniqueArray(fc.tuple(pid, share), { selector: ([each]) => each })),
});
const ownerOf = (each) => ['job', 'other', 'unknown'][each - 1];
const card = (figures, index = 0, model = 'A') => ({
  uuid: `GPU-${index}`,
  index,
  model,
  memoryBytes: 2 ** 35,
  throttle: null,
  ...figures,
});

test("every second of a given card is in one class, and the job's part is never more than the card's", () => {
  const run = (readings, isReserved) => {
    const cards = new JobCards();
    for (const each of readings) cards.add([card(each)], { names: ['0'], isReserved }, ownerOf, 1);
    const [{ seconds }] = cards.rows;
    expect(GPU_CLASSES.reduce((sum, name) => sum + seconds[name], 0)).toBeCloseTo(readings.length);
    expect(Math.min(...Object.values(seconds))).toBeGreaterThanOrEqual(-1e-9);
    expect(seconds.busy).toBeLessThanOrEqual(readings.reduce((sum, { busy }) => sum + (busy ?? 0), 1e-9));
    expect(Object.values(cards.values.job).every(Number.isFinite)).toBe(true);
  };
  fc.assert(fc.property(fc.array(reading, { minLength: 1 }), fc.boolean(), run), { seed: 18, numRuns: 500 });
});

const working = (pids, busy = 1) => ({
  busy,
  usedBytes: 0,
  watts: 100,
  shares: null,
  processes: pids.map((each) => ({ pid: each, memoryBytes: 1, isCompute: true })),
});

test("a granted card on which another's process works is not called unused", () => {
  const cards = new JobCards();
  for (const each of [working([2]), working([], 0)])
    cards.add([card(each)], { names: ['0'], isReserved: true }, ownerOf, 1);
  expect(cards.values.job['gpu.unusedCards']).toBe(0);
});

test('where models differ, the card that the job opens is the one that its number meant', () => {
  const cards = new JobCards();
  cards.add(
    [card(working([], 0), 0, 'slow'), card(working([1]), 1, 'fast')],
    { names: ['0'], isReserved: false },
    ownerOf,
    1,
  );
  expect(cards.rows.map(({ model }) => model)).toEqual(['fast']);
});

test('two tasks that each see both cards, and use one, have two busy cards between them', () => {
  const views = [0, 1].flatMap((task) => {
    const cards = new JobCards();
    const both = [0, 1].map((index) => card(working([index === task ? 1 : 2]), index));
    cards.add(both, { names: ['0', '1'], isReserved: true }, ownerOf, 10);
    return cards.rows;
  });
  expect(gpuAccountOf(views)).toMatchObject({ gpuSeconds: 20, shares: { busy: 1 }, energyJoules: 2000 });
});

test('neither an idle display server nor a moment without readings hides an unused card', () => {
  const cards = new JobCards();
  const quiet = [card({ ...working([], 0), processes: [{ pid: 2, memoryBytes: 1, isCompute: false }] })];
  for (const [each, seconds] of [
    [quiet, 1],
    [undefined, 3],
    [quiet, 60],
  ])
    cards.add(each, { names: ['0'], isReserved: false }, ownerOf, seconds);
  expect(cards.values.job).toMatchObject({ 'gpu.unusedCards': 1, 'gpu.watts': 100 });
});
