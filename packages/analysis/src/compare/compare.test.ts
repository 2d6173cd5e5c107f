import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compareRuns } from './index.ts';

let count = 0;
const FILES = { bytes: 1000, fingerprint: 'f' };

function run(seconds: number, { line = 'xargs -a list -P 1 xz', inputs = FILES, work = {}, ...job } = {}) {
  const facts = { id: `j${count++}`, state: 'succeeded', exitCode: 0, host: 'box', directory: '/data', labels: {} };
  const totals = { wallSeconds: seconds, cpuSeconds: 10, peakMemoryBytes: null };
  return {
    job: { ...facts, command: line.split(' '), totals, knobs: [], actions: [], findings: [], ...job },
    needs: { requested: { cores: null, memoryBytes: null }, predicted: null, used: { seconds, cores: 1 } },
    inputs: inputs ?? undefined,
    work: { tasks: 100, readBytes: 1e8, pausedSeconds: 0, ...work },
  };
}

describe('the sentence', () => {
  test.each([
    [run(5), 'faster', 'B was 2.00× as fast as A: 5 s against 10 s.'],
    [run(20, { host: 'other' }), 'slower', 'B took 2.00× as long as A, on another host: 20 s against 10 s.'],
    [run(10.4), 'same', 'B took about as long as A: 10.4 s against 10 s.'],
  ])('gives a ratio for the same work (%#)', (b, outcome, text) => {
    expect(compareRuns(run(10), b)).toMatchObject({ outcome, headline: { text } });
  });

  const FLAWS = [
    [{ state: 'failed', exitCode: 2 }, /failed after .* with exit code 2/],
    [{ state: 'cancelled' }, /was cancelled/],
    [{ state: 'lost' }, /was lost/],
    [{ state: 'running' }, /still running/],
    [{ state: 'queued' }, /still queued/],
    [{ attached: true }, /only a part/],
    [{ outOfMemory: true }, /out of memory/],
    [{ work: { pausedSeconds: 3 } }, /paused for about 3 s/],
    [{ inputs: { bytes: 500, fingerprint: 'g' } }, /its input files were (larger|smaller)/],
    [{ inputs: { bytes: 1000, fingerprint: 'g' } }, /a file that the command names changed/],
    [{ line: 'xargs -a list -P 1 xz -1' }, /commands differ/],
    [{ work: { tasks: 50 } }, /it did .*50/],
    [{ work: { readBytes: 1e7 } }, /it read .*9.54 MiB/],
  ];
  test.each(FLAWS)('never calls it a speed-up where one run has %j', (flaw, reason) => {
    const seconds = fc.double({ min: 0, max: 1e6, noNaN: true });
    const holds = fc.property(seconds, seconds, fc.boolean(), (one, other, isFirst) => {
      const [flawed, sound] = [run(one, flaw), run(other)];
      const { headline, ...rest } = isFirst ? compareRuns(flawed, sound) : compareRuns(sound, flawed);
      expect(rest.outcome).toBe('not-comparable');
      expect(headline.text).toMatch(reason);
      expect(headline.text).not.toContain('fast');
    });
    fc.assert(holds, { seed: 7, numRuns: 20 });
  });

  test.each([
    ['xargs -P 1 xz', 'xargs -P4 xz', true],
    ['make', 'make -j8', true],
    ['sh -c make -j2 && make check', 'sh -c make -j 4 && make check', true],
    ['mpirun -np 2 ./solve -n 100', 'mpirun -n 4 ./solve -n 100', true],
    ['./solve', 'env OMP_NUM_THREADS=4 ./solve', true],
    ['./solve --threads=1', './solve --threads 4', true],
    ['mpirun -np 2 ./solve -n 100', 'mpirun -np 2 ./solve -n 50', false],
    ['./solve -j 100', './solve -j 50', false],
    ['sleep 10', 'sleep 5', false],
  ])('takes "%s" and "%s" for the same work: %s', (a, b, isSame) => {
    expect(compareRuns(run(10, { line: a }), run(5, { line: b }))).toMatchObject({
      outcome: isSame ? 'faster' : 'not-comparable',
      speedUp: 2,
    });
  });

  test('allows for the tasks of a fast last second, which no sample holds', () => {
    const tuned = { actions: [{ knob: 'workers', from: 1, to: 8 }], work: { tasks: 65 } };
    expect(compareRuns(run(10), run(5, tuned)).speedUp).toBe(2);
    expect(compareRuns(run(10), run(5, { ...tuned, actions: [] })).outcome).toBe('not-comparable');
    expect(compareRuns(run(100), run(50, tuned)).outcome).toBe('not-comparable');
  });

  test('says what it cannot see', () => {
    const unseen = (seconds: number, more = {}) => run(seconds, { inputs: null, ...more });
    expect(compareRuns(unseen(10), unseen(5)).headline.text).toContain('if its input was the same');
    expect(compareRuns(unseen(10), unseen(5, { directory: '/other' })).outcome).toBe('not-comparable');
    expect(compareRuns(run(10), run(5, { totals: { cpuSeconds: 2 } })).notes.join()).toContain('2 s of CPU time');
  });
});

test('findings are matched across hosts and pids, but not across stages', () => {
  const found = (id: string, focus: string, lostSeconds: number) => ({ id, focus, lostSeconds, severity: 'warning' });
  const a = [found('small-io', '/Machine/a/dd[1]', 2), found('slow-stage', '/Pattern/xz', 9), found('mine', '/', 9)];
  const b = [found('small-io', '/Machine/b', 6), found('slow-stage', '/Pattern/sort', 3), found('mine', '/', 9.5)];
  expect(compareRuns(run(10, { findings: a }), run(10, { findings: b })).findings).toMatchObject([
    { change: 'new', focus: '/Pattern/sort', a: null, b: 3 },
    { change: 'costlier', id: 'small-io', a: 2, b: 6 },
    { change: 'gone', focus: '/Pattern/xz' },
    { change: 'same', id: 'mine' },
  ]);
});

test('the settings that changed come first, and a knob that was turned has both ends', () => {
  const a = run(10, { knobs: [{ name: 'workers', value: 1 }] });
  const turned = { knobs: [{ name: 'workers', value: 4 }], actions: [{ knob: 'workers', from: 1, to: 4 }] };
  expect(compareRuns(a, run(5, { ...turned, labels: { Host: 'x' } })).settings.slice(0, 3)).toMatchObject([
    { name: 'workers', a: '1', b: '1 → 4', isChanged: true },
    { kind: 'label', a: null, b: 'x', isChanged: true },
    { isChanged: false },
  ]);
});

test('a figure that may have missed something says so, and two exact counts must agree', () => {
  const totals = { wallSeconds: 5, cpuSeconds: 1, peakMemoryBytes: null, isCpuLowerBound: true };
  const counted = (tasks, precision) => ({ taskCount: { tasks, precision } });
  const { figures, notes } = compareRuns(run(10), run(5, { totals, ...counted(101, 'about') }));
  const figure = (name) => figures.find((each) => each.name === name);
  expect(figure('CPU time')?.precision).toEqual({ a: 'exact', b: 'at-least' });
  expect(figure('Tasks seen')).toMatchObject({ a: 100, b: 101, precision: { a: 'at-least', b: 'about' } });
  expect(notes.join()).not.toContain('CPU');
  expect(compareRuns(run(10, counted(100, 'about')), run(5, counted(99, 'about'))).outcome).toBe('faster');
  expect(compareRuns(run(10, counted(100, 'exact')), run(5, counted(99, 'exact'))).headline.text).toContain(
    '99 tasks against 100',
  );
});
