// The job's environment gains only SCANSION_* names, and PYTHONPATH if the command is Python.
import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { ROOT } from '../support/paths.ts';
import { need } from '../support/programs.ts';
import { servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const CLIENT = join(ROOT, 'dist/python');
const UNSET = { PYTHONPATH: undefined, NODE_OPTIONS: undefined };
const IMPORT = 'import scansion; print("imported")';
const outputOf = async (argv, env = {}) => (await place.job(argv, { env: { ...UNSET, ...env } }).done).stdout;
const executable = (name, text) => writeFileSync(place.path(name), text, { mode: 0o755 });

beforeEach((context) => need(context, 'python3'));

test('a script that runs Node and Python gets its own defaults', async () => {
  const defaults = `echo "\${PYTHONPATH:-lib} \${NODE_OPTIONS:---max-old-space-size=8192}"`;
  executable('build.sh', `#!/bin/sh\n${defaults}\nnode -e 0 && python3 -c pass\n`);
  expect(await outputOf(['./build.sh'])).toBe('lib --max-old-space-size=8192\n');
  expect(await outputOf(['env', './build.sh', 'python3'])).toBe('lib --max-old-space-size=8192\n');
});

test('a script reaches the client through SCANSION_PYTHONPATH', async () => {
  expect(await outputOf(['sh', '-c', `PYTHONPATH=$SCANSION_PYTHONPATH python3 -c '${IMPORT}'`])).toBe('imported\n');
});

test('Python is known by its name, by a link to it, by a #! line, and behind a prefix', async () => {
  const python = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim();
  execFileSync(python, ['-m', 'venv', '--without-pip', place.path('venv')]);
  mkdirSync(place.path('links'));
  symlinkSync(python, place.path('links/py'));
  executable('by-env', `#!/usr/bin/env -S python3 -u\n${IMPORT}\n`);
  executable('by-path', `#! ${place.path('venv/bin/python')}\n${IMPORT}\n`);
  const commands = [
    ['venv/bin/python', '-c', IMPORT],
    ['links/py', '-c', IMPORT],
    ['env', '-u', 'NO_SUCH_NAME', 'A=b', 'python3', '-c', IMPORT],
    ['./by-env'],
    ['timeout', '60', 'nice', '-n', '1', './by-path'],
  ];
  expect(await Promise.all(commands.map((argv) => outputOf(argv)))).toEqual(commands.map(() => 'imported\n'));
});

test("Python's own path stays first, byte for byte, and a job within a job adds nothing more", async () => {
  const show = `python3 -c 'import os; print(os.environb[b"PYTHONPATH"])'`;
  const { stdout } = await place.bash(`PYTHONPATH=$'caf\\xe9':${CLIENT} $S run --quiet -- ${show}
    PYTHONPATH=$'caf\\xe9' $S run --quiet -- ${show}`).done;
  expect(stdout).toBe(`b'caf\\xe9:${CLIENT}'\n`.repeat(2));
});

test('SCANSION_JOB is the id of the job itself, not that of an outer one', async () => {
  const job = place.job(['printenv', 'SCANSION_JOB'], { env: { SCANSION_JOB: 'outer' } });
  expect((await job.done).stdout).toBe(`${(await job.show()).id}\n`);
});

test.skipIf(process.getuid() !== 0)(
  'Node runs deep in a job as a user who cannot read the installation',
  async (context) => {
    need(context, 'setpriv', 'util-linux');
    // It leaves copies of the command and of Node in the place.
    await place.asPlainUser('true').done;
    executable('inner', `#!/bin/sh\nsetpriv --reuid=65534 --clear-groups --regid=65534 bin/node -p '"ran"'\n`);
    const script = `chmod 700 dist; dist/scansion.js run --quiet -- sh -c 'node -e 0; PATH=.:$PATH; inner'`;
    expect(await place.bash(script, { env: { NODE_EXTRA_CA_CERTS: '' } }).done).toMatchObject({
      code: 0,
      stdout: 'ran\n',
    });
  },
);
