import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { after, MiB, type Told } from './runs.fixture.ts';

const times = <Item>(count: number, item: Item): Item[] => Array(count).fill(item);
const reserveAfter = (runs: (Told | number)[], next?: Told) => (after(runs, next)?.memoryBytes?.reserve ?? 0) / MiB;
const idsAfter = (runs: Told[], next?: Told) => after(runs, next)?.runs.map(({ id }) => id);

describe('similar runs', () => {
  test('the closest level wins', () => {
    const runs = [{ name: 'n' }, { name: 'n', line: './solve b.dat' }, { name: 'n', line: './other' }];
    const levels = [0, 1, 2].map((from) => after(runs.slice(from), { name: 'n' }));
    expect(levels.map((needs) => needs?.level)).toEqual(['same-command', 'same-program', 'same-name']);
    expect(levels.map((needs) => needs?.runCount)).toEqual([1, 1, 1]);
    expect(after([{ inputBytes: 5 }], { inputBytes: 6 })?.level).toBe('same-program');
  });

  test('a default name says nothing', () => {
    expect(after([{ line: 'sh -c sort' }], { line: 'sh -c xz' })).toBeNull();
  });

  test('a chosen name tells the uses of one program apart', () => {
    const [small, big] = [
      { name: 'small', line: './solve 1' },
      { name: 'big', line: './solve 9' },
    ];
    expect(idsAfter([big, small], { name: 'big', line: './solve 8' })).toEqual(['r0']);
    expect(idsAfter([{ name: 'big', line: './old' }, small], { name: 'big', line: './solve 8' })).toEqual(['r0']);
    expect(idsAfter([small], big)).toEqual(['r0']);
  });

  test('the history is bounded', () => {
    const needs = after(times(500, 100));
    expect([needs?.runCount, needs?.runs.length, needs?.runs[0]?.id]).toEqual([100, 10, 'r499']);
  });
});

describe('memory', () => {
  test('the margin shrinks with history', () => {
    const reserves = [1, 3, 30].map((count) => reserveAfter(times(count, 100)));
    expect(reserves).toEqual([132, 112, 103].map((value) => expect.closeTo(value)));
  });

  test('one old spike is not paid for in every run, and frequent ones are covered', () => {
    expect(reserveAfter([...times(10, 100), 900, ...times(20, 100)])).toBeLessThan(110);
    expect(reserveAfter(times(10, [100, 300, 100]).flat())).toBeGreaterThan(300);
  });

  test('it follows a change either way within three runs', () => {
    expect(reserveAfter([...times(50, 100), ...times(3, 800)])).toBeGreaterThan(800);
    expect(reserveAfter([...times(50, 800), ...times(3, 100)])).toBeLessThan(120);
  });

  test('it keeps ahead of a job that grows', () => {
    const peaks = Array.from({ length: 30 }, (_, at) => 100 * 1.1 ** at);
    expect(reserveAfter(peaks)).toBeGreaterThan(100 * 1.1 ** 30);
  });
});

describe('runs that were cut short', () => {
  const killed = (peak: number): Told => ({ peak, seconds: 2, isLowerBound: true });

  test('never lower the memory, and give no time', () => {
    const needs = after([400, killed(50), killed(60), killed(40)]);
    expect(needs).toMatchObject({ memoryBytes: after([400])?.memoryBytes, seconds: { expected: 60 }, runCount: 4 });
    expect(after([killed(50)])).toMatchObject({ seconds: null, secondsByHost: [], memoryBytes: { low: 50 * MiB } });
  });

  test('a death by memory doubles the reserve until a run succeeds', () => {
    const died = { peak: 500, diedOfMemory: true };
    expect(reserveAfter([...times(20, 100), died])).toBe(1000);
    expect(reserveAfter([died, 600])).toBeCloseTo(reserveAfter([600]));
    expect(reserveAfter([900, died])).toBeCloseTo(reserveAfter([900]));
  });

  test('do not hide the whole runs of a wider level, and still set a floor', () => {
    const needs = after([killed(700), { line: './solve b.dat' }]);
    expect(needs).toMatchObject({ level: 'same-program', seconds: { expected: 60 }, memoryBytes: { low: 700 * MiB } });
  });
});

describe('input size', () => {
  const sized = (size: number, more: Told) => ({ line: `./solve ${size}.dat`, inputBytes: size * MiB, ...more });

  test('is used where it predicts, also beyond the sizes seen and for each host', () => {
    const runs = [10, 80, 20, 40].map((size) => sized(size, { peak: 50 + 3 * size, seconds: size ** 2 }));
    const needs = after(runs, sized(200, {}));
    expect(needs?.usesInputSize).toBe(true);
    expect((needs?.memoryBytes?.expected ?? 0) / MiB).toBeCloseTo(650);
    expect(needs?.secondsByHost).toEqual([{ host: 'box', seconds: expect.closeTo(40_000) }]);
  });

  test('is left out where it does not', () => {
    const runs = [10, 80, 20, 40, 160].map((size, at) => sized(size, { peak: 100 + (at % 2) }));
    expect(after(runs, sized(5000, {}))?.usesInputSize).toBe(false);
    expect(reserveAfter(runs, sized(5000, {}))).toBeLessThan(115);
  });

  test('a few small inputs are no change of needs', () => {
    const runs = [100, 200, 400, 1, 2, 3].map((size) => sized(size, { peak: 20 + size }));
    expect(after(runs, sized(300, {}))?.memoryBytes?.expected).toBeCloseTo(320 * MiB);
  });
});

test("cores are whole, and a runtime's helpers need none", () => {
  const reserves = [0, 1.2, 1.6, 3.9].map((wantedCores) => after([{ wantedCores }])?.cores?.reserve);
  expect(reserves).toEqual([1, 1, 2, 4]);
});

test('each host has its own time, and each knob its latest setting', () => {
  const setting = (value: number) => [{ knob: 'workers', value, gain: 2 }];
  const needs = after([{ host: 'slow', seconds: 90, settings: setting(4) }, { settings: setting(8) }, {}]);
  expect(needs?.secondsByHost).toEqual([
    { host: 'box', seconds: 60 },
    { host: 'slow', seconds: 90 },
  ]);
  expect(needs?.settings).toEqual([{ knob: 'workers', value: 8, gain: 2, job: 'r1' }]);
});

test('any history gives finite figures in order', () => {
  const size = fc.option(fc.integer({ min: 0, max: 2 ** 30 }));
  const run = fc.record({
    peak: fc.integer({ min: 0, max: 100_000 }),
    seconds: fc.integer({ min: 0, max: 100_000 }),
    wantedCores: fc.option(fc.integer({ min: 0, max: 64 })),
    inputBytes: size,
    isLowerBound: fc.boolean(),
    line: fc.constantFrom('./solve a.dat', './solve b.dat'),
  });
  const property = fc.property(fc.array(run, { minLength: 1, maxLength: 30 }), size, (runs, inputBytes) => {
    const { memoryBytes, cores, seconds } = after(runs, { inputBytes }) ?? {};
    for (const { low, expected, high } of [memoryBytes, cores, seconds].flatMap((each) => each ?? [])) {
      expect(low >= 0 && low <= expected && expected <= high && high < Infinity).toBe(true);
    }
    if (memoryBytes) expect(memoryBytes.reserve >= memoryBytes.expected && memoryBytes.reserve < Infinity).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
