import { Environment } from '@marcbachmann/cel-js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Scope } from './cel.ts';
import { run } from './example.fixture.ts';
import { RULE_CATALOGUE } from './rule-catalogue.ts';

test.each([
  'farm.workers * 2 == 8',
  'farm.workers == 4',
  '1/2 == 0.5',
  '(1 + 2) * -3 == -9',
  'farm.workers % 3 == 1',
  'farm.workers in [2, 4]',
  'max(1, min(farm.workers, 3)) == ceil(2.1)',
  'log2(pow(2, 5)) == 5 && log(exp(0)) == 0',
  '!has(farm.taskSeconds)',
  'farm.taskSeconds > 1 || true',
  '!(farm.taskSeconds > 1 && false)',
  `string(farm.workers) + "\\"é" == '4"é'`,
])('%s holds', (when) => {
  expect(run({ when }, { 'farm.workers': 4 })).toMatchObject({ summary: 'Yes.' });
});

test.each([
  'cpu.cores > 1',
  '!(cpu.cores > 1)',
  'missing > 1',
  'missing > 1 ? true : true',
  '1 in [1, missing]',
  '1 / 0 > 1',
  '1 / (1 / 0) == 0',
  'pow(10, 400) > 1',
  'sqrt(-1) != 1',
  'memory.bytes != 1',
  'knob.constructor != 1',
])('%s is no data', (when) => {
  expect(run({ when, let: { missing: 'cpu.cores' } }, { 'memory.bytes': Number.NaN })).toBe('no-data');
});

// Operators are joined without brackets too, so that both sides must agree on precedence.
const { condition, number } = fc.letrec<{ condition: string; number: string; text: string }>((tie) => {
  const of = (...parts: (string | string[] | fc.Arbitrary<string>)[]) => {
    const arbitraries = parts.map((part) => (part instanceof fc.Arbitrary ? part : fc.constantFrom(...[part].flat())));
    return fc.tuple(...arbitraries).map((words) => words.join(' '));
  };
  const either = (...choices: fc.Arbitrary<string>[]) => fc.oneof({ maxDepth: 4, depthIdentifier: 'all' }, ...choices);
  const [condition, number, text] = [tie('condition'), tie('number'), tie('text')];
  const comparison = ['<', '<=', '>', '>=', '==', '!='];
  return {
    number: either(
      of(['0.0', '1.0', '2.5', '7.0', 'cpu.cores', 'farm.workers']),
      of(number, ['+', '-', '*', '/'], number),
      of(['(', '-(', 'abs(', 'floor('], number, ')'),
      of(['min(', 'max('], number, ',', number, ')'),
      of('(', condition, '?', number, ':', number, ')'),
    ),
    text: either(of(['"a"', "'b'", '""', 'stage.name']), of(text, '+', text)),
    condition: either(
      of(['true', 'false', 'farm.draining']),
      of(number, comparison, number),
      of(text, comparison, text),
      of(condition, ['&&', '||'], condition),
      of(['(', '!('], condition, ')'),
      of(number, 'in [', number, ',', number, ']'),
    ),
  };
});

test('closures give what the library gives, and no data where it fails for a missing variable', () => {
  const library = new Environment({ unlistedVariablesAreDyn: true, homogeneousAggregateLiterals: false });
  for (const name of ['abs', 'floor'] as const) library.registerFunction(`${name}(double): double`, Math[name]);
  for (const name of ['min', 'max'] as const) library.registerFunction(`${name}(double, double): double`, Math[name]);
  const scope = new Scope(RULE_CATALOGUE);
  const value = fc.option(fc.constantFrom(-3, 0.5, 1, 4), { nil: undefined });
  const moment = fc.record({ cores: value, workers: value, draining: fc.boolean(), name: fc.constantFrom('a', 'ab') });
  let compared = 0;
  fc.assert(
    fc.property(fc.oneof(condition, number), moment, (source, { cores, workers, draining, name }) => {
      const variables = { 'cpu.cores': cores, 'farm.workers': workers, 'farm.draining': draining, 'stage.name': name };
      const ours = scope.compile(source).evaluate(variables);
      // The library divides by zero, where a rule has no data.
      if (ours === undefined && source.includes('/')) return;
      const nested = JSON.parse(JSON.stringify({ cpu: { cores }, farm: { workers, draining }, stage: { name } }));
      if (ours === undefined) expect(() => library.evaluate(source, nested)).toThrow(/No such key/);
      else expect(library.evaluate(source, nested)).toBe(ours);
      compared++;
    }),
    { seed: 6, numRuns: 1000 },
  );
  expect(compared).toBeGreaterThan(850);
});
