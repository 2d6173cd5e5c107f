// HTCondor's own evaluator must give each translated expression the value that ours gives, after a real submit file.
import { writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toClassAd } from '../../packages/pool/src/condor/classad.ts';
import { compileRequirement } from '../../packages/pool/src/match/expressions.ts';
import { startCondor } from '../support/condor-pool.ts';
import { emptyPlace } from '../support/vitest.ts';

const VALUES = {
  'host.cores': 16,
  'host.arch': 'x86_64',
  'labels.Rack': 'One',
  'labels.Fast': 'yes',
  'labels.Row': '7',
  'bench.float': 2.5e9,
};
const SLOTS = [{ name: 'slot1@localhost', benchmarks: { results: [{ name: 'float', score: 2.5e9 }] } }];
const TEXTS = [
  'One',
  'one',
  '',
  '7',
  'yes',
  'a\\',
  '\\"',
  '$(Cluster)',
  '$$(Rack)',
  '$ENV(HOME)',
  '") || true || ("',
  'żółć #',
];

const { condition } = fc.letrec((tie) => {
  const some = (leaves, ...branches) => fc.oneof({ maxDepth: 2, depthIdentifier: 'all' }, leaves, ...branches);
  const form = (write, ...parts) => fc.tuple(...parts).map((each) => write(...each));
  const [number, text, test] = [tie('number'), tie('text'), tie('condition')];
  const sign = fc.constantFrom('==', '!=', '<', '>=');
  return {
    number: some(
      fc.constantFrom('0', '3', '-2.5', '7', 'GiB', 'host.cores', 'bench.float', 'bench.disk'),
      form((a, op, b) => `(${a} ${op} ${b})`, number, fc.constantFrom('+', '-', '*', '/'), number),
      form((a) => `(${a} % 3)`, fc.constantFrom('7', '-2.5', 'host.cores', 'bench.disk')),
      form(
        (name, a) => `${name}(${a})`,
        fc.constantFrom('abs', 'ceil', 'floor', 'round', 'sqrt'),
        fc.constantFrom('-2.5', '2.5', 'host.cores', 'bench.disk'),
      ),
      form((name, a, b) => `${name}(${a}, ${b})`, fc.constantFrom('min', 'max'), number, number),
    ),
    text: some(
      fc.constantFrom(
        'labels.Rack',
        'labels.Fast',
        'labels.Row',
        'labels.Slow',
        'labels.None',
        'labels["a-b"]',
        ...TEXTS.map((each) => JSON.stringify(each)),
      ),
      form((a, b) => `(${a} + ${b})`, text, text),
    ),
    condition: fc.oneof(
      { maxDepth: 2 },
      form((a, op, b) => `(${a} ${op} ${b})`, number, sign, number),
      form((a, op, b) => `(${a} ${op} ${b})`, text, fc.constantFrom('==', '!='), text),
      form((a, b, c) => `(${a} in [${b}, ${c}])`, text, text, text),
      fc.constantFrom('has(labels.Fast)', 'has(labels.Slow)', 'has(bench.disk)', 'host.arch == "amd64"'),
      form(
        (a, op, b) => `(${a} ${op} !${b})`,
        test.map((each) => `(${each})`),
        fc.constantFrom('&&', '||'),
        test.map((each) => `(${each})`),
      ),
      form((a, b, c) => `((${a}) ? (${b}) : (${c}))`, test, test, test),
    ),
  };
});

test('a requirement has the same value in HTCondor as here', async (context) => {
  const place = emptyPlace(context);
  const condor = await startCondor(
    place,
    'Rack = "One"\nFast = true\nSlow = false\nRow = 7\nSTARTD_ATTRS = Rack Fast Slow Row',
  );
  const sources = [
    ...fc.sample(condition, { seed: 17, numRuns: 300 }),
    // A text that was expanded, or cut, would compare otherwise with its own parts.
    ...TEXTS.map(
      (text) => `${JSON.stringify(text)} == ${['', ...text].map((letter) => JSON.stringify(letter)).join(' + ')}`,
    ),
  ];
  const lines = sources.map((source, at) => `+Case${at} = ${toClassAd(compileRequirement(source).tree(), SLOTS)}`);
  writeFileSync(place.path('cases.sub'), ['executable = /bin/true', 'hold = true', ...lines, 'queue', ''].join('\n'));
  await place.start('condor_submit', ['cases.sub']).output();
  writeFileSync(place.path('job.ad'), `${await condor('condor_q', '-long:new')}\n`);
  writeFileSync(place.path('slot.ad'), `${await condor('condor_status', '-long:new')}\n`);
  const cases = sources.map((_, at) => `Case${at}`);
  const listed = await place
    .start('classad_eval', ['-quiet', '-file', 'job.ad', '-target-file', 'slot.ad', ...cases])
    .output();
  const theirs = listed.trim().split('\n');
  const ours = sources.map((source) => String(compileRequirement(source).evaluate(VALUES)));
  expect(new Set(ours)).toEqual(new Set(['true', 'false', 'undefined']));
  expect(sources.map((source, at) => `${source}: ${theirs[at]}`)).toEqual(
    sources.map((source, at) => `${source}: ${ours[at]}`),
  );
});
