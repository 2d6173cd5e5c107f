import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DeclaredJob, pipeline } from '../declared-job.fixture.ts';
import { ruleWith, run } from './example.fixture.ts';
import { viewRule } from './index.ts';
import { MOST_EVALUATIONS, minimumOf } from './minimum.ts';

const knobAt = (value: number, min = 1, max = 64) => ({ 'knob.k': value, 'knobMin.k': min, 'knobMax.k': max });
const model = (time: string, bounds = {}) => ({
  minimise: { knob: 'k', time, ...bounds },
  when: 'best.time > 0',
  action: { knob: 'k', value: 'best.value' },
});

test('the floor of one valley is found exactly, in few evaluations, however wide the range', () => {
  const whole = fc.oneof(fc.nat(200), fc.nat(1e6), fc.maxSafeNat());
  fc.assert(
    fc.property(fc.integer({ min: -99, max: 99 }), whole, whole, (from, size, offset) => {
      const to = Math.min(from + size, Number.MAX_SAFE_INTEGER - 200);
      const floor = Math.min(offset, to);
      let evaluations = 0;
      const costOf = (value: number) => {
        evaluations++;
        return Math.abs(value - floor);
      };
      expect(minimumOf(costOf, from, to)?.value).toBe(Math.max(from, floor));
      expect(evaluations).toBeLessThanOrEqual(MOST_EVALUATIONS);
    }),
    { seed: 2, numRuns: 500 },
  );
});

test('a model asks for its best value, and predicts the gain', () => {
  expect(run(model('100 / n + n'), knobAt(2))).toMatchObject({ proposal: { value: 10 }, predictedGain: 52 / 20 });
  const halfway = { ...model('100 / n + n'), action: { knob: 'k', value: 'best.value / 2' } };
  expect(run(halfway, knobAt(2))).toMatchObject({ proposal: { value: 5 }, predictedGain: 52 / 25 });
});

test.each([
  ["the knob's bounds, over wider ones", model('1 / n', { to: 1e300 }), knobAt(2), 64],
  ["the rule's bounds, where tighter", model('n', { from: '2.5' }), knobAt(9), 3],
  ['the present value, where no other is better', model('1 + 0 * n'), knobAt(9), 9],
  ['values at which the time is known', model('1 / n + n'), knobAt(9, 0), 1],
  ['whole numbers that are exact', model('1 + abs(n - 7)', { from: -1e300, to: 1e300 }), { 'knob.k': 7 }, 7],
])('it keeps to %s', (_, keys, variables, value) => {
  expect(run(keys, variables)).toMatchObject({ proposal: { value } });
});

test.each([
  ['the knob is missing', model('n'), {}],
  ['a metric is missing', model('n * metric.rows'), knobAt(2)],
  ['it divides by zero', model('n / 0'), knobAt(2)],
  ['the time falls to nothing', model('10 - n'), knobAt(2)],
  ['the range is empty', model('n', { from: 9, to: 3 }), knobAt(2)],
])('it has no data where %s', (_, keys, variables) => {
  expect(run(keys, variables)).toBe('no-data');
});

test('its curve holds the present value and the best', () => {
  const { curve } = viewRule(ruleWith(model('1e6 / n + n')), knobAt(77, 1, 1e9));
  expect(curve).toMatchObject({ knob: 'k', now: 77, best: 1000 });
  expect(curve?.points).toContainEqual([1000, 2000]);
  expect(curve?.points.length).toBeLessThan(70);
});

test('a model of a knob that is named by an expression tunes a running job', () => {
  const knob = 'replicas.{stage.name}';
  const minimise = { knob, time: 'max(stage.taskSeconds / n, 0.01)' };
  const rule = ruleWith({ minimise, when: 'best.gain > 1.5', for: '2s', action: { knob, value: 'best.value' } });
  const { program } = new DeclaredJob([rule], pipeline({ read: 0.01, zip: 0.039 })).run(15);
  expect(program.settings).toEqual({ 'replicas.read': 1, 'replicas.zip': 4 });
});
