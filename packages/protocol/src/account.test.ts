import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CLASS_EVIDENCE, splitCores } from './account.ts';

const METRICS = [...new Set([...Object.values(CLASS_EVIDENCE).flat(), 'code.waitingSystemCores', 'host.idleCores'])];
const samples = fc.dictionary(fc.constantFrom(...METRICS), fc.double({ min: 0, max: 300, noNaN: true }));

test('whatever is measured, the classes are never negative and add up to the usable cores', () => {
  const property = fc.property(samples, fc.integer({ min: 1, max: 256 }), (values, usable) => {
    const cores = Object.values(splitCores({ ...values, 'cpu.usableCores': usable }));
    expect(Math.min(...cores)).toBeGreaterThanOrEqual(0);
    expect(cores.reduce((total, each) => total + each)).toBeCloseTo(usable);
  });
  fc.assert(property, { seed: 14 });
});

test.each([
  ['busy cores that no sample saw', { 'cpu.cores': 4 }, { unknown: 4, useful: 0 }],
  ['sampled work', { 'cpu.cores': 3, 'code.unseenCores': 0 }, { useful: 3, idle: 1 }],
  [
    'threads that yield',
    {
      'cpu.cores': 4,
      'cpu.systemCores': 2,
      'code.waitingSystemCores': 2,
      'wait.spinningCores': 2.5,
      'wait.sync': 2.5,
      'code.unseenCores': 0,
    },
    { spinning: 2.5, kernel: 0, useful: 1.5 },
  ],
  ['cores that others hold', { 'cpu.cores': 1, 'cpu.waitingThreads': 5, 'host.idleCores': 1 }, { starved: 2, idle: 1 }],
  ['a wait for the disk', { 'cpu.cores': 0, 'wait.io': 1 }, { blocked: 1, idle: 3 }],
])('%s', (_, values, expected) => expect(splitCores({ 'cpu.usableCores': 4, ...values })).toMatchObject(expected));
