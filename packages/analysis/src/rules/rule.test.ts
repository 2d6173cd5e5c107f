import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { EXAMPLE, ruleWith, run } from './example.fixture.ts';
import {
  checkRule,
  describeLanguage,
  evaluateRule,
  missingOf,
  outOfScope,
  parseRule,
  testRule,
  viewRule,
} from './index.ts';

const BUILT_IN = new URL('../../rules/', import.meta.url);

test.each(readdirSync(BUILT_IN))('%s passes its own tests', (name) => {
  const rule = parseRule(readFileSync(new URL(name, BUILT_IN), 'utf8'), name);
  expect(`${rule.id}.yaml`).toBe(name);
  expect(rule.tests).not.toEqual([]);
  expect(testRule(rule)).toEqual([]);
});

test.each(describeLanguage().templates)('the template $title passes its tests, in shadow', ({ text, pattern }) => {
  const rule = parseRule(text, 'r.yaml');
  expect(rule).toMatchObject({ mode: 'shadow', patterns: pattern && [pattern], tests: [{}, {}] });
  expect(testRule(rule)).toEqual([]);
});

test.each(
  Object.entries({
    'a byte order mark': `\uFEFF${EXAMPLE}`,
    CRLF: EXAMPLE.replaceAll('\n', '\r\n'),
    CR: EXAMPLE.replaceAll('\n', '\r'),
    'blank lines': `\n---\n${EXAMPLE.replaceAll('\n', '  \n\n')}`,
    'no last line end': EXAMPLE.trimEnd(),
    capitals: EXAMPLE.replace(/^\w+:|knob:|given:|expect:|farm$|2s|too-few/gm, (word) => word.toUpperCase()),
  }),
)('the example with %s is the same rule', (_, text) => {
  const rule = parseRule(text, 'r.yaml');
  expect(rule).toMatchObject({ id: 'too-few-workers', patterns: ['farm'], forSeconds: 2 });
  expect(testRule(rule)).toEqual([]);
  expect(evaluateRule(rule, rule.tests[0]?.given ?? {})).toMatchObject({
    summary: 'Every worker is taken, and 6 cores are idle.',
  });
});

test('a failing test says where it is, what it got, and what it did not give', () => {
  expect(testRule(parseRule(EXAMPLE.replace('{ workers: 8 }', '{ workers: 4 }'), 'r.yaml'))).toEqual([
    'too-few-workers, test 1: expected workers: 4, but got workers: 8.',
  ]);
  expect(checkRule(EXAMPLE.replace('farm.workers: 2, ', '')).tests).toEqual([
    { name: 'test 1', line: 10, column: 5, fault: 'expected workers: 8, but got no-data (not given: farm.workers)' },
  ]);
});

test('a sentence shows values in their units', () => {
  const say = '{held}, {farm.busyShare}, {farm.taskSeconds}, {2 / 3}, {cpu.cores}';
  const variables = { 'memory.bytes': 2048, 'farm.busyShare': 0.5, 'farm.taskSeconds': 0.25 };
  expect(run({ say, let: { held: 'memory.bytes' } }, variables)).toMatchObject({
    summary: '2 KiB, 50%, 250 ms, 0.67, –',
  });
});

test('lets may come in any order, and are worked out afresh at each moment', () => {
  const rule = ruleWith({ let: { twice: 'just_one * 2', just_one: 'farm.workers' }, say: '{twice}' });
  const results = [3, 4].map((workers) => evaluateRule(rule, { 'farm.workers': workers }));
  expect(results).toMatchObject([{ summary: '6' }, { summary: '8' }]);
});

describe('an action', () => {
  test.each(['8 / host.idleCores', 'max(1, 8 / host.idleCores)', '8 % host.idleCores', 'farm.workers + 1'])(
    'of %s proposes nothing where that has no value',
    (value) => {
      const result = run({ action: { knob: 'workers', value, gain: 2 } }, { 'host.idleCores': 0 });
      expect(result).toEqual({ summary: 'Yes.', evidence: expect.any(Array), proposal: null });
    },
  );

  test('is rounded, and needs all of its knob’s name', () => {
    const action = { knob: 'replicas.{stage.name}', value: '8 / 3' };
    expect(run({ action }, { 'stage.name': 'zip' })).toMatchObject({ proposal: { knob: 'replicas.zip', value: 3 } });
    expect(run({ action }, {})).toMatchObject({ proposal: null });
  });

  test.each(['0-3', '0,2-3', '1'])('takes %s as a list of CPUs', (value) => {
    expect(run({ action: { knob: 'affinity', value } }, {})).toMatchObject({ proposal: { value } });
  });
});

test('a rule is for the jobs that match its pattern, a name and all its labels', () => {
  const rule = parseRule(`${EXAMPLE}job: [Night*-*ly, 007]\nlabels: { Version: 1.10, team: "*" }`, 'r.yaml');
  const job = { pattern: 'farm', name: 'Night-week-ly', labels: { Version: '1.10', team: '' } } as const;
  expect(outOfScope(rule, job)).toBeNull();
  expect(outOfScope(rule, { ...job, name: '007' })).toBeNull();
  expect(outOfScope(rule, { ...job, name: 'Nightly' })).toMatch(/this one is Nightly/);
  expect(outOfScope(rule, { ...job, pattern: 'spmd' })).toMatch(/this job's is spmd/);
  expect(outOfScope(rule, { ...job, labels: { Version: '1.1' } })).toMatch(/has Version=1.1\./);
  expect(outOfScope(rule, { ...job, labels: { Version: '1.10' } })).toMatch(/team=\*.*no such label/);
});

test('a view shows each value, and which part of the condition is false', () => {
  const when = '(farm.workers + 1) * 2 > 4 && (spare > 9 || has(cpu.cores)) && knob["a-b"] > 0';
  const rule = ruleWith({ when, let: { spare: 'host.idleCores' } });
  const view = viewRule(rule, { 'farm.workers': 2, 'host.idleCores': 3 });
  expect(view.parts).toEqual([
    { text: '(farm.workers + 1) * 2 > 4', holds: true },
    { text: 'spare > 9 || has(cpu.cores)', holds: false },
    { text: 'knob["a-b"] > 0', holds: null },
  ]);
  expect(view.outcome).toBe('quiet');
  expect(view.values).toContainEqual({ name: 'spare', kind: 'let', value: 3, unit: 'cores' });
  expect(missingOf(rule, { 'farm.workers': 2, 'knob.a-b': 1 })).toEqual(['host.idleCores']);
});
