import { LIMITS, Refusal } from '@scansion/protocol';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EXAMPLE } from './example.fixture.ts';
import { checkRule, parseRule } from './index.ts';

const HEAD = 'id: r\nsay: Yes.\n';
const ALWAYS = `${HEAD}when: true\n`;
const lines = (count: number, line: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => `${line(at)}\n`).join('');

/** The one problem of a text must lie exactly between « and », however its lines end. */
function expectAtMarks(marked: string, message: RegExp) {
  const placeOf = (before: string) => [before.split('\n').length, before.length - before.lastIndexOf('\n')];
  const [before = '', inside = ''] = marked.split(/[«»]/);
  const [line, column, endLine, endColumn] = [...placeOf(before), ...placeOf(before + inside)];
  const text = marked.replace(/[«»]/g, '');
  for (const spelling of [text, `\uFEFF${text.replaceAll('\n', '\r\n')}`]) {
    const problem = { message: expect.stringMatching(message), line, column, endLine, endColumn };
    expect(checkRule(spelling).problems).toEqual([problem]);
    expect(() => parseRule(spelling, 'r.yaml')).toThrow(`r.yaml:${line}:${column}: `);
  }
}

test.each([
  ['when:', '«wehn»:', /Did you mean "when"/],
  ['knob:', '«knbo»:', /Did you mean "knob"/],
  ['pattern: farm', 'pattern: [farm, «pipline»]', /Did you mean "pipeline"/],
  ['farm.busyShare >', '«farm.busyshare» >', /Did you mean "farm.busyShare"/],
  ['farm.busyShare:', '«busyShare»:', /Did you mean "farm.busyShare"/],
  ['farm.busyShare: 1', '«target»: 1', /The rule computes this/],
  ['farm.busyShare: 1', 'farm.busyShare: «full»', /is a number/],
  ['{host.idleCores}', '{«host.idelCores»}', /Did you mean "host.idleCores"/],
  ['{host.idleCores}', '«{»host.idleCores', /A brace has no partner/],
  ['value: target', 'value: «target > 1»', /must give a number/],
  ['target: model.bestWorkers', 'target: «target» + 1', /cycle: target → target/],
  ['target: model.bestWorkers', 'target: b\n  b: c\n  c: 1 + «target»', /cycle: target → b → c → target/],
  ['  target:', '  «farm»: 1\n  target:', /"farm" is taken/],
  ['2s', '«2»', /Write a time with its unit/],
  ['for: 2s', 'for: 2s\n«For»: 3s', /"for" is given twice/],
  ['for: 2s', '«---»', /one rule/],
  ['for: 2s', '«}»', /not valid YAML/],
  ['action: { knob: workers, value: target }', '«action»: { knob: workers }', /"value" is missing/],
])('%s typed as %j', (right, wrong, message) => expectAtMarks(EXAMPLE.replace(right, wrong), message));

test.each([
  ['«workers» * 2 > 4', /Did you mean "farm.workers"/],
  ['«metric.farm.tasksPerSecon» > 4', /Did you mean "metric.farm.tasksPerSecond"/],
  ['farm.workers > «>» 4', /not expected here/],
  ['farm.workers «=» 4', /Compare with ==/],
  ['true «and» true', /Write &&/],
  ['farm.draining == «True»', /Write true/],
  ['farm.taskSeconds > 5«ms»', /times are in seconds/],
  ['true && «farm.workers > "a"»', /farm.workers gives a number, and "a" gives a string/],
  ['true && «farm.workers»', /takes conditions/],
  ['«1 < farm.workers < 3»', /Write a range/],
  ['«int»(1.5) == 1', /floor/],
  ['«best.gain» > 1', /this rule has none/],
  ['«!farm.draining»', /Put the value in quotes/],
  ['>-\n  true &&\n\n    «nope» > 1', /not a variable/],
  ['"stage.name == \\"\\u00e9\\" && «nope»"', /not a variable/],
  ["'stage.name == ''a'' && «nope»'", /not a variable/],
  // None of these may run: they could loop, backtrack or reach outside the variables.
  ['«stage.name.matches("(a+)+$")»', /Rules cannot use/],
  ['«matches»(stage.name, "a")', /no function/],
  ['"«[1, 2].all(x, x > 0)»"', /Rules cannot use/],
  ['«cel.bind(x, 1, x)» > 0', /Rules cannot use/],
  ['«constructor.constructor("return 1")»', /Rules cannot use/],
  ['«constructor»(1)', /no function/],
  ['«__proto__» == 1', /Reserved/],
  ['«!!js/function» "f"', /as a tag/],
])('when: %j', (when, message) => expectAtMarks(`${HEAD}when: ${when}\n`, message));

const bomb = lines(9, (at) => `a${at + 1}: &a${at + 1} [${Array(9).fill(`*a${at}`)}]`);
const largeTest = `- &t\n  expect: fires\n  given:\n${lines(200, (at) => `    knob.k${at}: 1`)}`;

test.each([
  ['brackets', `${HEAD}when: ${'('.repeat(400)}true${')'.repeat(400)}`, /:3:7: .*128 operations deep/],
  ['a chain', `${HEAD}when: 0 < ${'1+'.repeat(400)}1`, /:3:7: .*128 operations deep/],
  ['a string', `${HEAD}when: stage.name == "${'x'.repeat(2000)}"`, /:3:7: .*at most 1000 characters/],
  ['nesting', `${ALWAYS}job: ${'['.repeat(9000)}`, /:4:\d+: .*nested over 32 deep/],
  ['an alias bomb', `${ALWAYS}a0: &a0 [x]\n${bomb}`, /:5:10: .*aliases expand/],
  ['an alias in itself', `${ALWAYS}job: &a [*a]`, /:4:10: .*aliases expand/],
  ['copies of a test', `${ALWAYS}tests:\n${largeTest}${lines(90, () => '- *t')}`, /:208:3: .*aliases expand/],
  ['tests', `${ALWAYS}tests:\n${lines(201, () => '- { given: {}, expect: fires }')}`, /at most 200 tests/],
  ['items', `${ALWAYS}job: [${'a,'.repeat(20_000)}]`, /:4:\d+: .*too many items/],
  ['joins', `${ALWAYS}let:\n${lines(3, (at) => `  a${at}: ${'stage.name+'.repeat(80)}"a"`)}`, /:5:7: .*limit is 10000/],
  ['a model', `${ALWAYS}minimise: { knob: a, time: ${'n+'.repeat(99)}n }`, /:4:28: .*Move what does not depend/],
  ['bytes', `${ALWAYS}# ${'é'.repeat(LIMITS.ruleBytes / 2)}`, /:4:\d+: .*over 64 KiB/],
])('too much of %s is refused', (_, text, message) => {
  expect(() => parseRule(text, 'r.yaml')).toThrow(message);
});

test.each([
  ['\n', /:1:1: .*empty/],
  ['hello', /:1:1: .*key: value/],
  [EXAMPLE.replace('id: too-few-workers\n', ''), /:1:1: .*"id" is missing/],
  [Buffer.from(EXAMPLE, 'utf16le').toString(), /Save the file as UTF-8/],
])('what is no rule is refused, case %#', (text, message) => {
  expect(() => parseRule(text, 'r.yaml')).toThrow(message);
});

test('a rule of exactly 64 KiB is read', () => {
  expect(checkRule(`${ALWAYS}#`.padEnd(LIMITS.ruleBytes, 'x')).id).toBe('r');
});

test('several mistakes are told at once, in their order', () => {
  const text = EXAMPLE.replace('2s', '2').replace('bestWorkers\n', 'best\n').replace('idleCores}', 'idle}');
  expect(checkRule(text).problems.map(({ line }) => line)).toEqual([4, 6, 7]);
});

test('a damaged rule is refused or runs, and never crashes', () => {
  const damaged = fc
    .tuple(fc.nat(EXAMPLE.length), fc.nat(8), fc.string({ maxLength: 4 }))
    .map(([at, length, text]) => EXAMPLE.slice(0, at) + text + EXAMPLE.slice(at + length));
  fc.assert(
    fc.property(damaged, (text) => {
      const { id, problems } = checkRule(text);
      expect(id === null).toBe(problems.length > 0);
      if (id === null) expect(() => parseRule(text, 'r.yaml')).toThrow(Refusal);
    }),
    { seed: 1, numRuns: 150 },
  );
});
