import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatCpuList, parseCpuList, settingFor } from './index.ts';

test('a CPU list reads back as the CPUs that were written', () => {
  const property = fc.property(fc.uniqueArray(fc.nat(40), { minLength: 1 }), (cpus) => {
    const sorted = cpus.toSorted((a, b) => a - b);
    expect(parseCpuList(formatCpuList(sorted))).toEqual(sorted);
  });
  fc.assert(property, { seed: 7 });
});

test('affinity takes a list as people type it, within the allowed CPUs', () => {
  const knob = { name: 'affinity', value: '0', allowed: '0-3,8' };
  expect([' 2, 0,1 ,8', 3, '1-1'].map((value) => settingFor(knob, value))).toEqual(['0-2,8', '3', '1']);
  for (const value of ['', '3-1', '0,', '4', 'all', -1, 0.5, '0-99999999']) {
    expect(() => settingFor(knob, value)).toThrow('Choose from the CPUs 0-3,8');
  }
});
