import { expect, test } from 'vitest';
import { outlineOf, placeAt, valueAt } from './outline.ts';

test.each([
  ['id: a\nwh^', { kind: 'key', parent: '' }],
  ['action: { knob: workers, va^ }', { kind: 'key', parent: 'action' }],
  ['tests:\n  - given:\n      farm.wo^', { kind: 'key', parent: 'tests.given' }],
  ['mode: ^', { kind: 'value', path: 'mode' }],
  ['when: a > 1 && farm.^', { kind: 'expression', path: 'when' }],
  ['let:\n  big: >-\n    max(1,\n    farm.^)', { kind: 'expression', path: 'let.big' }],
  ['minimise:\n  time: 1 / ^', { kind: 'expression', path: 'minimise.time' }],
  ['action: { knob: workers, gain: best.^ }', { kind: 'expression', path: 'action.gain' }],
  ['say: "It has {farm.^} workers"', { kind: 'expression', path: 'say' }],
  ['say: "It has {farm.workers} wor^"', { kind: 'value', path: 'say' }],
  ['# a comm^\nid: a', null],
])('what is typed at the mark in %j', (marked, place) => {
  expect(placeAt(marked.replace('^', ''), marked.indexOf('^'))).toEqual(place && expect.objectContaining(place));
});

test('the names that a rule defines are read from a text that is not finished', () => {
  const text = 'let:\n  half: 1/2\nminimise:\n  as: size\nfor: "2s"\nwhen: (';
  expect(outlineOf(text)).toMatchObject({ lets: ['half'], argument: 'size' });
  expect(valueAt(text, 'for')).toBe('2s');
  expect(outlineOf('minimise:\n  knob: workers').argument).toBe('n');
  expect(outlineOf('when: n > 1').argument).toBeUndefined();
});
