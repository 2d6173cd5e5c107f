import fc from 'fast-check';
import { expect, test } from 'vitest';
import { changeProgram, changeSettings } from './command.ts';

const change = (programs, remove, add, use?) => ({ programs: [programs], remove, add, use });
const THREADS = change('xz', ['-T', '--threads'], ['-T0']);

test.for([
  ['xz -T1 -k a', THREADS, 'xz -T0 -k a'],
  ['nice /bin/xz --threads 1 xz', THREADS, 'nice /bin/xz -T0 xz'],
  ['xz -- -T1', THREADS, 'xz -T0 -- -T1'],
  [
    'mpirun -np 4 --bind-to core app -np 9',
    change('mpirun', ['-np', '--bind-to *'], ['-n', '2']),
    'mpirun -n 2 app -np 9',
  ],
  ['make -j all', change('make', ['-j'], ['-j8']), 'make -j8 all'],
  ['java -Xmx132m Cache', change('java', ['-Xmx'], ['-Xmx1g']), 'java -Xmx1g Cache'],
  ['echo xz', THREADS, undefined],
  ['sh build.sh', THREADS, undefined],
  ['xz -T0 a', THREADS, undefined],
])('%s', ([command, edit, changed]) => {
  expect(changeProgram(command.split(' '), edit)?.join(' ')).toBe(changed);
});

test.for([
  [`tar c "my  xz" | xz -T 1 >'a b'; echo xz`, THREADS, `tar c "my  xz" | xz -T0 >'a b'; echo xz`],
  ['for f in *; do A=1 gzip -9 "$f"; done', change('gzip', [], [], 'pigz'), 'for f in *; do A=1 pigz -9 "$f"; done'],
  ['xz a', change('xz', [], ['$(x); y']), "xz '$(x); y' a"],
  ['$BIN/xz a', THREADS, undefined],
  ['cat <<END\nxz a\nEND', THREADS, undefined],
])('in a line of shell: %s', ([line, edit, changed]) => {
  expect(changeProgram(['sh', '-c', line], edit)?.[2]).toBe(changed);
});

test('a variable that the command sets is changed there', () => {
  expect(changeSettings(['env', 'A=1', 'sh', '-c', 'A=2 app A=3; export A=4'], { A: 'x y' })).toEqual([
    'env',
    'A=x y',
    'sh',
    '-c',
    "A='x y' app A=3; export A='x y'",
  ]);
});

test('a command that lacks the program or the variable is never changed', () => {
  const words = fc.array(fc.oneof(fc.string(), fc.constantFrom('sh', '-c', 'env', 'B=1', 'xargs')));
  fc.assert(
    fc.property(words, (command) => {
      expect(changeProgram(command, change('absent', ['-c'], ['-x']))).toBeUndefined();
      expect(changeSettings(command, { ABSENT: '1' })).toEqual(command);
    }),
    { seed: 1 },
  );
});
