import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { commandToRunAgain, withNaming } from './next-run.ts';

test.each(['nightly', "it's $HOME", '$& `id`', '{a,b}', '{1..3}', '-x', 'naïve *'])(
  'a shell reads the name and label %s back as they were',
  (text) => {
    const line = commandToRunAgain({ name: text, labels: { team: text }, command: ['make', text] }, ['--log']);
    const words = execFileSync('bash', ['-c', `printf '%s\\n' ${line}`], { encoding: 'utf8' })
      .trimEnd()
      .split('\n');
    expect(words).toEqual(['scansion', 'run', '--name', text, '--label', `team=${text}`, '--log', '--', 'make', text]);
  },
);

test('a word that needs no quotes has none', () => {
  expect(commandToRunAgain({ name: 'xargs', labels: {}, command: ['/bin/xargs', '-I', '{}'] })).toBe(
    'scansion run --name xargs -- /bin/xargs -I {}',
  );
});

test.each([
  ['Use: scansion run --jobserver 4 -- make …', "Use: scansion run --name '$&' --label a=b --jobserver 4 -- make …"],
  ['Use: srun scansion run -- COMMAND', "Use: srun scansion run --name '$&' --label a=b -- COMMAND"],
  ['Each must run under scansion run, and reach it.', 'Each must run under scansion run, and reach it.'],
])('advice keeps the name and labels: %s', (text, named) => {
  expect(withNaming(text, { name: '$&', labels: { a: 'b' } })).toBe(named);
});
