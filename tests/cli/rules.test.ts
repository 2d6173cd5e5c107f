import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/paths.ts';
import { emptyPlace, servedPlace } from '../support/vitest.ts';

const STRATEGY = join(ROOT, 'examples/rules/checkpoint-interval.yaml');
const place = servedPlace();
const rules = (...args) => place.scansion(['rules', ...args]).done;
const ruleText = (id, expected = 'fires') =>
  `id: ${id}\r\nwhen: cpu.cores > 9\r\nsay: Busy.\r\ntests:\r\n  - { given: { cpu.cores: 10 }, expect: ${expected} }\r\n`;

function write(where, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(where.path(name)), { recursive: true });
    writeFileSync(where.path(name), text);
  }
}

test('check needs no server, and gives each fault with its place', async (context) => {
  const offline = emptyPlace(context);
  write(offline, {
    'r/a.yaml': `\uFEFF${ruleText('a')}`,
    'r/b.YML': ruleText('b').replace('cpu.cores >', 'cpu.core >'),
    'r/deep/c.yaml': ruleText('c', 'quiet'),
    'r/twin.yaml': `# A copy.\n${ruleText('a')}`,
    'r/.github/ci.yaml': 'on: push',
    'r/README.md': 'Our rules.',
  });
  const check = (...paths) => offline.scansion(['rules', 'check', ...paths]).done;
  expect(await check('r/a.yaml', './r/a.yaml', STRATEGY)).toMatchObject({
    code: 0,
    stdout: '2 rules checked. 3 tests passed.\n',
  });
  const { code, stdout } = await check('r', '/dev/zero');
  expect(stdout.split('\n')).toEqual([
    'r/b.YML:2:7: "cpu.core" is not a variable. Did you mean "cpu.cores"?',
    'r/deep/c.yaml:5:5: "test 1" fails: expected quiet, but got fires.',
    'r/twin.yaml:2:1: r/a.yaml is also the rule a. Give this one another id.',
    '/dev/zero:1:65537: The rule is over 64 KiB. Shorten or split it.',
    '5 rules checked, 3 with mistakes. 2 tests passed, and 1 failed.',
    '',
  ]);
  expect(code).toBe(1);
  expect(await check('nope')).toMatchObject({ code: 1, stderr: expect.stringContaining('no such file') });
});

test('import saves all or none, and export loses no edit', async () => {
  write(place, { 'in/first.yaml': ruleText('one'), 'in/two.yaml': ruleText('two', 'quiet') });
  expect(await rules('import', 'in')).toMatchObject({ code: 1, stderr: expect.stringContaining('in/two.yaml:5:5: ') });
  expect((await place.get('/rules/one')).error.code).toBe('not-found');

  write(place, { 'in/two.yaml': ruleText('two') });
  expect((await rules('import', 'in')).stdout).toContain('2 saved, 0 unchanged');
  expect((await rules('list')).stdout).toMatch(/^one +act +custom +1 /m);
  expect(await rules('test')).toMatchObject({ code: 0, stdout: expect.stringContaining('two\n  ok      test 1\n') });

  write(place, { 'in/first.yaml': `${ruleText('one')}for: 9s\n` });
  const refused = await rules('export', 'in');
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('in/first.yaml differs') });
  expect(place.read('in/first.yaml')).toContain('for: 9s');
  await rules('export', 'in', '--changed', '--force');
  expect(readdirSync(place.path('in'))).toEqual(['first.yaml', 'two.yaml']);
  expect(place.read('in/first.yaml')).toBe(ruleText('one'));

  await rules('export');
  expect(place.read('rules/slow-stage.yaml')).toBe(readFileSync(join(ROOT, 'dist/rules/slow-stage.yaml'), 'utf8'));
  expect((await rules('import', 'rules')).stdout).toContain(': 0 saved');
});

test("the example's rule advises on its program's own knob, and a changed copy replays beside it", async () => {
  await rules('import', STRATEGY);
  const job = place.job(['node', join(ROOT, 'examples/checkpoint.mjs'), '--steps-per-fault', '100', '--interval', '4']);
  await expect.poll(async () => (await job.show()).recommendation?.knob).toBe('interval');
  await place.post(`/jobs/${job.name}/cancel`);
  await job.done;

  write(place, { 'draft.yaml': readFileSync(STRATEGY, 'utf8').replace('value: best.value', 'value: 77') });
  const { stdout } = await rules('replay', 'draft.yaml', job.name);
  expect(stdout).toMatch(/^ {2}file .* interval=77 +It saves every 4 steps/m);
  expect(stdout).toMatch(/^ {2}saved .* interval=\d+ /m);
  expect(stdout).toContain('no gain is claimed');
  const { jobs } = JSON.parse((await rules('replay', STRATEGY, '--json')).stdout);
  expect(jobs).toMatchObject([{ name: job.name, draft: jobs[0].saved }]);
});

test("the schema that the example's first line names is the server's", async () => {
  const [, path] = /\$schema=(.*)/.exec(readFileSync(STRATEGY, 'utf8'));
  expect(JSON.parse(readFileSync(join(dirname(STRATEGY), path), 'utf8'))).toEqual(await place.get('/language/schema'));
});
