import { readdirSync, readFileSync } from 'node:fs';
import { LIMITS, Refusal } from '@scansion/protocol';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseRule } from './parse-rule.ts';
import { evaluateRule } from './rule.ts';
import { testRule } from './test-rule.ts';
import { VARIABLES, type Variables } from './variables.ts';

const BUILT_IN = new URL('../../rules/', import.meta.url);
const MANUAL = readFileSync(new URL('../../../../docs/rules.md', import.meta.url), 'utf8');

const EXAMPLE = `id: too-few-workers
pattern: farm
let:
  target: model.bestWorkers
when: farm.busyShare > 0.9 && model.gainAtBest > 1.15 && target > farm.workers
for: 2s
say: "Every worker is taken, and {host.idleCores} cores are idle."
action: { knob: workers, value: target }
tests:
  - given: { farm.busyShare: 1, farm.workers: 2, model.bestWorkers: 8, model.gainAtBest: 3.6, host.idleCores: 6 }
    expect: { workers: 8 }
`;

const run = (keys: object, variables: Variables) =>
  evaluateRule(parseRule(JSON.stringify({ id: 'r', when: true, say: 'Yes.', ...keys }), 'r.yaml'), variables);

test.each(readdirSync(BUILT_IN))('%s passes its own tests', (name) => {
  const rule = parseRule(readFileSync(new URL(name, BUILT_IN), 'utf8'), name);
  expect(`${rule.id}.yaml`).toBe(name);
  expect(rule.tests).not.toEqual([]);
  expect(testRule(rule)).toEqual([]);
});

test('the manual has a working example, and the variables of the catalogue', () => {
  expect(MANUAL).toContain(EXAMPLE);
  const rows = Object.entries(VARIABLES).map(([name, { unit, type, meaning }]) => {
    return `| \`${name}\` | ${unit ?? type} | ${meaning} |`;
  });
  expect(MANUAL.match(/^\| `\w+\.\w+` \|.*/gm)).toEqual(rows);
});

test.each([EXAMPLE, `\uFEFF${EXAMPLE}`, EXAMPLE.replaceAll('\n', '\r\n'), EXAMPLE.replaceAll('\n', '\n\n')])(
  'spelling %# of the example gives the same rule',
  (text) => {
    const rule = parseRule(text, 'r.yaml');
    expect(testRule(rule)).toEqual([]);
    expect(rule.forSeconds).toBe(2);
    expect(evaluateRule(rule, rule.tests[0]?.given ?? {})).toMatchObject({
      summary: 'Every worker is taken, and 6 cores are idle.',
    });
  },
);

test('a failing test says what it got', () => {
  expect(testRule(parseRule(EXAMPLE.replace('{ workers: 8 }', '{ workers: 4 }'), 'r.yaml'))).toEqual([
    'too-few-workers, test 1: expected workers: 4, but got workers: 8.',
  ]);
});

describe('expressions', () => {
  test.each([
    'farm.workers * 2 == 8',
    '1/2 == 0.5',
    '(1 + 2) * -3 == -9',
    'farm.workers % 3 == 1',
    'farm.workers in [2, 4]',
    'max(1, min(farm.workers, 3)) == ceil(2.1)',
    '!has(farm.taskSeconds)',
    'farm.taskSeconds > 1 || true',
    `string(farm.workers) + "\\"é" == '4"é'`,
  ])('%s holds', (when) => {
    expect(run({ when }, { 'farm.workers': 4 })).toMatchObject({ summary: 'Yes.' });
  });

  test.each(['cpu.cores > 1', '!(cpu.cores > 1)', 'missing > 1', '1 / 0 > 1', 'sqrt(-1) != 1', 'memory.bytes != 1'])(
    '%s is no data',
    (when) => {
      expect(run({ when, let: { missing: 'cpu.cores' } }, { 'memory.bytes': Number.NaN })).toBe('no-data');
    },
  );

  test('a value that is not finite proposes nothing', () => {
    const action = { knob: 'workers', value: '8 / host.idleCores' };
    expect(run({ action }, { 'host.idleCores': 0 })).toMatchObject({ proposal: null });
    expect(run({ action }, { 'host.idleCores': 3 })).toMatchObject({ proposal: { value: 3 } });
  });

  test('a sentence shows values in their units', () => {
    const say = '{held}, {farm.busyShare}, {farm.taskSeconds}, {2 / 3}, {cpu.cores}';
    const variables = { 'memory.bytes': 2048, 'farm.busyShare': 0.5, 'farm.taskSeconds': 0.25 };
    expect(run({ say, let: { held: 'memory.bytes' } }, variables)).toMatchObject({
      summary: '2 KiB, 50%, 250 ms, 0.67, –',
    });
  });
});

describe('refusals', () => {
  test.each([
    ['when:', 'wehn:', /^r.yaml:5:1: wehn: .*Did you mean "when"/],
    ['knob:', 'knbo:', /:8:11: action.knbo: .*Did you mean "knob"/],
    ['farm.busyShare >', 'farm.busyshare >', /:5:7: when: .*Did you mean "farm.busyShare"/],
    ['farm.busyShare:', 'busyShare:', /:10:14: .*Did you mean "farm.busyShare"/],
    ['> 0.9', '> > 0.9', /:5:24: when: ">" is not expected/],
    ['> 0.9', '> "a"', /:5:7: when: ">" compares values of one type/],
    ['value: target', 'value: target > 1', /action.value: This must give a number/],
    ['target: model.bestWorkers', 'target: target + 1', /:4:11: let.target: This makes a cycle/],
    ['target: model', 'farm: model', /"farm" is taken/],
    ['model.bestWorkers\n', '"[1].map(x, x)"\n', /Rules cannot use/],
    ['2s', '2', /:6:6: for: Write a time with its unit/],
    ['{host.idleCores}', '{host.idleCores', /say: A brace has no partner/],
    ['id: too-few-workers', '', /The key "id" is missing/],
    ['for: 2s', 'for: 2s\nfor: 3s', /:7:1: This is not valid YAML/],
    ['for: 2s', '---', /one rule/],
    [EXAMPLE, '\n', /empty/],
    [EXAMPLE, 'hello', /key: value/],
    ['for: 2s', `# ${'é'.repeat(LIMITS.ruleBytes / 2)}`, /over 64 KiB/],
  ])('case %#', (right, wrong, message) => {
    expect(() => parseRule(EXAMPLE.replace(right, wrong), 'r.yaml')).toThrow(message);
  });

  test('aliases cannot multiply', () => {
    const levels = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);
    expect(() => parseRule(['a0: &a0 [x]', ...levels].join('\n'), 'r.yaml')).toThrow(/aliases/);
  });

  test('a damaged rule is refused or runs, and never crashes', () => {
    const damaged = fc
      .tuple(fc.nat(EXAMPLE.length), fc.nat(8), fc.string({ maxLength: 4 }))
      .map(([at, length, text]) => EXAMPLE.slice(0, at) + text + EXAMPLE.slice(at + length));
    const outcomeOf = (text: string) => {
      try {
        return testRule(parseRule(text, 'r.yaml'));
      } catch (error) {
        return error;
      }
    };
    fc.assert(
      fc.property(damaged, (text) => {
        expect(outcomeOf(text)).toSatisfy((outcome) => Array.isArray(outcome) || outcome instanceof Refusal);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
