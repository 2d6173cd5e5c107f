import { expect, test } from 'vitest';
import { checkRule, parseRule, parseStoredRule } from './index.ts';

const rule = (knob: string, keys: object = {}) =>
  JSON.stringify({ id: 'r', when: true, say: 'Yes.', action: { knob, value: 2 }, ...keys }, null, 1);
const minimising = (knob: string) => ({ minimise: { knob, time: 'n' } });

test.each([
  ['wokers', 'workers', {}],
  ['worker', 'workers', {}],
  ['wrokers', 'workers', {}],
  ['Workers', 'workers', {}],
  ['chunks', 'chunk', {}],
  ['cut-off', 'cutoff', {}],
  ['afinity', 'affinity', {}],
  ['replicas', 'replicas.{stage.name}', {}],
  ['replica.gzip', 'replicas.gzip', {}],
  ['replica.{stage.name}', 'replicas.{stage.name}', {}],
  ['intervl', 'interval', { when: 'knob.interval > 1' }],
  ['intervl', 'interval', minimising('interval')],
])('%s is refused for %s, though a stored rule with it still loads', (typed, meant, keys) => {
  const text = rule(typed, keys);
  expect(checkRule(text)).toMatchObject({
    id: null,
    problems: [{ line: 6, message: expect.stringContaining(`Did you mean "${meant}"?`) }],
  });
  expect(() => parseRule(text, 'r.yaml')).toThrow(`no knob "${typed}"`);
  expect(parseStoredRule(text, 'r').id).toBe('r');
});

test('the knob of minimise is checked too', () => {
  expect(() => parseRule(rule('workers', minimising('wokers')), 'r.yaml')).toThrow(/minimise\.knob.*"workers"/);
});

test.each([
  ['workers', {}],
  ['replicas.gzip', {}],
  ['replicas.{stage.name}', {}],
  ['batch-size', { when: 'knob["batch-size"] > 1' }],
  ['interval', minimising('interval')],
  ['depth', { tests: [{ given: { 'knob.depth': 1 }, expect: { depth: 2 } }] }],
  ['size2', { when: 'knob.size1 > knob.size2' }],
])('%s passes', (knob, keys) => {
  const { id, problems, warnings } = checkRule(rule(knob, keys));
  expect({ id, problems, warnings }).toEqual({ id: 'r', problems: [] });
});

test.each([
  ['threads', {}, 'The built-in knobs are workers'],
  ['walkers', {}, 'Did you mean "workers"?'],
  ['chunks', { when: 'has(knob["chunks"])' }, 'Did you mean "chunk"?'],
])('%s may be a program’s own, so it is valid, with a warning', (knob, keys, hint) => {
  expect(checkRule(rule(knob, keys))).toMatchObject({
    id: 'r',
    warnings: [{ message: expect.stringContaining(hint) }],
  });
});
