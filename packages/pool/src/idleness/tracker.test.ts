import { LIMITS } from '@scansion/protocol';
import { loadReportSchema } from '@scansion/protocol/schemas';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ExponentialAverage } from './averages.ts';
import { IdlenessTracker } from './tracker.ts';

const GiB = 2 ** 30;
const QUIET = {
  seconds: 1,
  cpu: 0,
  poolCpu: 0,
  memory: 0.5,
  memoryAvailableBytes: 8 * GiB,
  disk: 0,
  networkBytesPerSecond: 0,
};
const share = fc.double({ min: 0, max: 1, noNaN: true });
const repeat = (count, sample) => Array(count).fill(sample);

/** Feeds the samples, and returns the state after each and the reports sent. A number is the owner's load. */
function feed(tracker, samples) {
  const reports = [];
  const states = samples.map((sample) => {
    tracker.add({ ...QUIET, ...(typeof sample === 'number' ? { cpu: sample } : sample) });
    if (tracker.isReportDue) reports.push(tracker.takeReport());
    return tracker.state;
  });
  return { states, reports };
}

function settledAt(sample) {
  const tracker = new IdlenessTracker();
  feed(tracker, repeat(61, sample));
  return tracker;
}

test('an average does not depend on how the time is cut into samples', () => {
  const [whole, cut] = [new ExponentialAverage(10), new ExponentialAverage(10)];
  for (const average of [whole, cut]) average.add(0, 1);
  whole.add(1, 5);
  for (const seconds of [0.5, 3, 1.5]) cut.add(1, seconds);
  expect(cut.value).toBeCloseTo(whole.value, 10);
});

test.for([0.55, 0.7, 1])('an outside load of %d turns the host busy in 5 s, and idle 7 s after its end', (load) => {
  const tracker = settledAt(0.02);
  expect(feed(tracker, [load / 3, ...repeat(30, load)]).states.slice(4)).not.toContain('idle');
  expect(feed(tracker, [load / 3, ...repeat(30, 0.02)]).states.slice(6)).not.toContain('busy');
});

test('a blip of 2 s never flips an idle host, wherever it falls between samples and however new the agent is', () => {
  const usual = fc.double({ min: 0, max: 0.3, noNaN: true });
  const property = fc.property(usual, share, fc.integer({ min: 1, max: 40 }), (base, phase, age) => {
    const blip = [phase, 1, 1 - phase].map((part) => base + part * (1 - base));
    const { states } = feed(new IdlenessTracker(), [...repeat(age, base), ...blip, ...repeat(5, base)]);
    return !states.includes('busy');
  });
  fc.assert(property, { seed: 5 });
});

test('between the thresholds the state stays as it was', () => {
  expect(feed(settledAt(0), repeat(60, 0.45)).states).not.toContain('busy');
  expect(feed(settledAt(1), repeat(60, 0.35)).states).not.toContain('idle');
});

test("the pool's own load never makes a host busy, but an owner who must share with it does", () => {
  const tracker = settledAt(0);
  expect(feed(tracker, repeat(60, { cpu: 0.03, poolCpu: 0.97 })).states).not.toContain('busy');
  expect(feed(tracker, repeat(5, { cpu: 0.48, poolCpu: 0.52 })).states.at(-1)).toBe('busy');
  expect(feed(settledAt(0.45), repeat(60, { cpu: 0.45, poolCpu: 0.55 })).states).not.toContain('busy');
});

test('a first sample that caught other programs starting is soon forgotten', () => {
  expect(feed(new IdlenessTracker(), [{ cpu: 1, seconds: 0.2 }, 0.05]).states).toEqual(['busy', 'idle']);
});

test('a steady host sends only heartbeats, which carry every sample', () => {
  const { reports } = feed(new IdlenessTracker(), repeat(61, 0.1));
  expect(reports.map(({ samples }) => samples.length)).toEqual([1, 30, 30]);
  expect(reports[1].samples[0]).toEqual([29, 0.1, 0.1, 0]);
  expect(reports[2].counts).toEqual({ samples: 61, sent: 3 });
});

test.for([{ memoryAvailableBytes: 2 * GiB }, { poolCpu: 1 }, { disk: 1 }, { networkBytesPerSecond: GiB }])(
  'a large move is reported: %j',
  (sample) => expect(feed(settledAt(0), repeat(4, sample)).reports).not.toEqual([]),
);

test('reports are valid, and the server is never more than the dead band or a flip behind', () => {
  const sample = fc.record({ cpu: share, poolCpu: share, seconds: fc.double({ min: 0.01, max: 100, noNaN: true }) });
  const property = fc.property(fc.array(sample, { maxLength: 60, size: 'max' }), (samples) => {
    const tracker = new IdlenessTracker();
    let heard = null;
    for (const each of samples) {
      heard = feed(tracker, [each]).reports[0] ?? heard;
      loadReportSchema.parse(heard);
      expect(heard.state).toBe(tracker.state);
      expect(Math.abs(heard.load.cpu - tracker.load.cpu)).toBeLessThanOrEqual(0.03);
    }
  });
  fc.assert(property, { seed: 5, numRuns: 50 });
});

test('with the server away, only the newest samples are kept', () => {
  const tracker = new IdlenessTracker();
  for (let count = 0; count < 2 * LIMITS.samplesPerReport; count++) tracker.add(QUIET);
  expect(tracker.takeReport().samples).toHaveLength(LIMITS.samplesPerReport);
});
