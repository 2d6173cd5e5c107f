import { METRICS } from '@scansion/protocol';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { roundSample } from './precision.ts';

test.for([
  ['cpu.cores', 0.99900099, 0.999],
  ['cpu.cores', 127.8722, 127.9],
  ['cpu.waitingThreads', 0.0000312, 0],
  ['blocked.timer', 4998.73, 4999],
  ['sample.seconds', 1.0012345, 1.001],
  ['io.callsPerSecond', 4.995, 5],
  ['io.callsPerSecond', 0.2001, 0.2],
  ['io.readBytesPerSecond', 123_456_789.1, 123_500_000],
  ['memory.bytes', 123_456_789.4, 123_456_789],
  ['farm.doneTasks', 123_456_789, 123_456_789],
  ['farm.taskSeconds', 0.00000312345, 0.000003123],
  ['farm.tasksPerSecond', 0.333333, 0.3333],
])('%s of %d is sent as %d', ([metric, value, sent]) => {
  expect(roundSample(metric, value)).toBe(sent);
});

test('every metric stays within its precision, and is a short decimal', () => {
  const values = fc.tuple(fc.nat(1e9), fc.integer({ min: -15, max: 4 })).map(([digits, power]) => digits * 10 ** power);
  const holds = (metric: string, value: number) => {
    const sent = roundSample(metric, value);
    const step = /bytes|^(io|disk|memory)\..*PerSecond|(switches|starts)PerSecond/i.test(metric) ? 1 : 0.001;
    expect(Math.abs(sent - value)).toBeLessThanOrEqual(Math.max(step, value / 1000) * 0.501);
    if (!Number.isInteger(sent)) expect(sent).toBe(Number(sent.toPrecision(4)));
  };
  fc.assert(fc.property(fc.constantFrom(...Object.keys(METRICS)), values, holds), { seed: 1, numRuns: 2000 });
});
