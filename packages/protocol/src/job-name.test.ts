import fc from 'fast-check';
import { split } from 'shlex';
import { expect, test } from 'vitest';
import { defaultName, isDefaultName } from './job-name.ts';
import { nameSchema } from './schemas/fields.ts';

test.for([
  ['./bin/solver in.dat', 'solver'],
  ['make -j4 all', 'make'],
  ['bash -eu scripts/nightly.sh a', 'nightly.sh'],
  ['/opt/venv/bin/python3.12 -u -W ignore größe.py', 'größe.py'],
  ['python3 -m pytest -x', 'pytest'],
  [`python3 -c 'print(1)'`, 'python3'],
  ['python3', 'python3'],
  ['node --require ./hook.js build.mjs', 'build.mjs'],
  ['java -Xmx4g -jar lib/app.jar', 'app.jar'],
  ['java -cp a:b org.example.Main', 'org.example.Main'],
  ['env N=4 nice -n 5 timeout 10m mpirun -np 4 --bind-to core python3 sim.py', 'sim.py'],
  ['xargs -a list -P 4 xz', 'xargs'],
  [`awk -v n=1 NF data`, 'awk'],
  [`sh -c 'cd build && CC=clang make -j4 > log 2>&1'`, 'make'],
  [`sh -c 'cat a | gzip -9 | wc -c'`, 'gzip'],
  [`sh -c 'grep -l x *.txt | xargs -P2 xz'`, 'xargs'],
  [`bash -c 'set -e; for i in 1 2; do "./my sim" $i & done; wait'`, 'my sim'],
  [`bash -c 'N=$(nproc --all); (exec python3 fit.py $N)'`, 'fit.py'],
  [`bash -c 'sleep 2; exit 3'`, 'sleep'],
  [`bash -c 'exit 3'`, 'bash'],
  [`sh -c '"$0" "$@"' ./a`, 'sh'],
])('%s is called %s', ([line = '', name]) => expect(defaultName(split(line))).toBe(name));

test("a name is a default if it is the script's or the first word, and chosen otherwise", () => {
  const names = ['a.py', 'python3', 'nightly'];
  expect(names.map((name) => isDefaultName(name, ['/usr/bin/python3', 'a.py']))).toEqual([true, true, false]);
});

test('any words give a valid name', () => {
  const word = fc.oneof(fc.constantFrom('sh', '-c', 'env', 'python3', '-m', 'do', '(', "'", ';', '/'), fc.string());
  fc.assert(
    fc.property(fc.array(word), (command) => nameSchema.safeParse(defaultName(command)).success),
    { seed: 1, numRuns: 1000 },
  );
});
