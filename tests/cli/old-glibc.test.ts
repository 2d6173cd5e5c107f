// The starter on glibc 2.28, which RHEL 8 and most clusters have. GLIBC_2_28 names a conda prefix that holds it.
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { skipForLack } from '../support/programs.ts';
import { servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const PREFIX = process.env.GLIBC_2_28;
const LIBRARIES = join(PREFIX ?? '', 'x86_64-conda-linux-gnu/sysroot/lib64');
const NODE = `${LIBRARIES}/ld-2.28.so --library-path ${LIBRARIES}:${PREFIX}/lib ${process.execPath}`;

beforeEach((context) => {
  if (PREFIX) return;
  const message =
    'glibc 2.28 is missing: micromamba create -p DIR -c conda-forge sysroot_linux-64=2.28 libstdcxx, and set GLIBC_2_28=DIR';
  skipForLack(context, message);
});

test('Node runs on the old library', async () => {
  const { stdout } = await place.bash(`${NODE} -p 'process.report.getReport().header.glibcVersionRuntime'`).done;
  expect(stdout).toBe('2.28\n');
});

test.for(['', '--log'])('the job has its streams, its other descriptors and its signals: run %s', async (flags) => {
  const job = `cat; echo err >&2; echo seven >&7; ls /proc/$$/fd; grep '^Sig[BI]' /proc/self/status`;
  const run = (wrapper) => place.bash(`echo in | ${wrapper} sh -c "$JOB" 7>&2`, { env: { JOB: job } }).done;
  const bare = await run('');
  expect(bare.stdout.split('\n')).toEqual(expect.arrayContaining(['in', '0', '1', '2', '7']));
  const watched = await run(`${NODE} $S run --quiet ${flags} --`);
  expect(watched).toMatchObject({ code: 0, stdout: bare.stdout });
  expect(watched.stderr.split('\n').sort()).toEqual(['', 'err', 'seven']);
});

test("the job has the jobserver's pipe", async () => {
  const job = `fds=\${MAKEFLAGS##*=}; head -c 1 <&"\${fds%,*}"`;
  const run = place.bash(`${NODE} $S run --quiet --jobserver 2 -- bash -c "$JOB"`, { env: { JOB: job } });
  expect(await run.done).toMatchObject({ code: 0, stdout: '+', stderr: '' });
});
