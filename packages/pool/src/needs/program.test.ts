import fc from 'fast-check';
import { split } from 'shlex';
import { expect, test } from 'vitest';
import { programOf } from './program.ts';

const program = (line: string, directory = '/data') => programOf(split(line), directory);

test.for([
  ['./sim a', '/data/sub/../sim b'],
  ['./sim a', 'env -u HOME N=4 nice -n 5 timeout -s KILL 10m taskset -c 0-3 ./sim b'],
  ['./sim a', 'mpirun -np 4 --mca btl self --map-by core -x PATH ./sim b'],
  ['./sim a', `bash -euo pipefail -c 'N=2 exec "./sim" b > out 2>&1'`],
  ['./sub/sim a', `sh -c 'cd sub && ./sim "b;c"'`],
  ['./sim.py a', 'python3.11 -u -W ignore sim.py -c b'],
  ['./go.sh', 'bash -x go.sh b'],
  ['./app.jar', 'java -Xmx4g -jar app.jar'],
  ['node a.js', 'node --require ./hook.js --max-old-space-size=99 a.js'],
  ['xz a', 'xargs -a list -P 4 -I {} xz {}'],
  ['xz a', `parallel -j4 'xz -9 {}' ::: a b`],
  ['make -j2', 'make -j 8 CC=clang'],
  [`sh -c 'sort a | xz'`, `bash -c 'sort b|xz -9'`],
])('%s and %s run one program', ([a = '', b = '']) => expect(program(a)).toBe(program(b)));

test.for([
  [`sh -c 'sort a'`, `sh -c 'xz a'`],
  [`sh -c 'sort a | xz'`, `sh -c 'sort a | gzip'`],
  [`sh -c 'for i in 1 2; do a; done'`, `sh -c 'for i in 1 2; do b; done'`],
  [`sh -c '"$0"' a`, `sh -c '"$0"' b`],
  [`sh -c '(a) & wait'`, `sh -c '(b) & wait'`],
  ['python3 a.py', 'python3 b.py'],
  ['python3 -m a', 'python3 -m b'],
  [`python3 -c 'a()'`, `python3 -c 'b()'`],
  [`node -e 'a()'`, `node -e 'b()'`],
  ['mpirun -n 2 ./a', 'mpirun -n 2 ./b'],
  ['xargs -P2 xz', 'xargs -P2 gzip'],
  ['docker run a', 'docker run b'],
  ['make', 'make clean'],
])('%s and %s do not', ([a = '', b = '']) => expect(program(a)).not.toBe(program(b)));

test("a relative path and a build belong to their directory, and a system's program does not", () => {
  for (const line of ['./a.out', 'make', 'python3 main.py']) expect(program(line)).not.toBe(program(line, '/other'));
  expect(program('xz a')).toBe(program('xz a', '/other'));
});

test('any words give a key', () => {
  const word = fc.oneof(fc.constantFrom('sh', '-c', 'env', 'python3', '-m', 'xargs', 'cd', "'", ';'), fc.string());
  fc.assert(
    fc.property(fc.array(word), (command) => typeof programOf(command, '/data') === 'string'),
    { seed: 1, numRuns: 500 },
  );
});
