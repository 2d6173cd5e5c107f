// Under the probe, a program reaches the libraries that it would reach without it.
import { describe, expect, test } from 'vitest';
import { countsOf, finish, mpiPlace } from '../support/mpi-place.ts';
import { OPEN_MPI } from '../support/open-mpi.ts';
import { need } from '../support/programs.ts';

const { place, build, heat, script, start } = mpiPlace();

const ONE_RANK = ['mpirun', '-np', '1'];
const SHARED = ['-shared', '-fPIC', '-O2'];

async function asBare(argv, env = {}) {
  const bare = await place.start(argv[0], argv.slice(1), { env: { ...OPEN_MPI, ...env } }).done;
  const job = await finish(start(argv, env));
  expect([0, job.stdout]).toEqual([bare.code, bare.stdout]);
  return job;
}

describe('beside a library of stubs', () => {
  const loader = () => build('modules', 'cc', 'modules.c', '-ldl');
  const parallel = () => build('parallel.so', 'mpicc', 'module.c', ...SHARED);
  function sequential() {
    const stubs = build('libstubs.so', 'cc', 'stubs.c', ...SHARED);
    return build('sequential.so', 'mpicc', 'module.c', ...SHARED, '-DSEQUENTIAL', '-Wl,--as-needed', stubs);
  }

  test.for([
    ['before', () => [sequential(), parallel()]],
    ['after', () => [parallel(), sequential()]],
  ])('that is opened %s MPI, each caller reaches its own, and only MPI is counted', async ([, modules]) => {
    const job = await asBare([...ONE_RANK, loader(), 'now', ...modules()]);
    expect(job.stdout.match(/^stub/gm)).toHaveLength(4);
    expect(countsOf(job, 'MPI_Barrier')).toEqual([2]);
  });

  test('callers that are bound at their first call reach their own too', async () => {
    const job = await asBare([...ONE_RANK, loader(), 'lazy', sequential(), parallel()]);
    expect(job.stdout.match(/^stub/gm)).toHaveLength(4);
  });

  test('a program that has only the stubs is not taken for another MPI', async () => {
    const job = await asBare([loader(), 'now', sequential()], { SCANSION_MPI: '1' });
    expect(job).toMatchObject({ ranks: [], unavailable: [] });
  });
});

test('a program that asks whether MPI is there hears the truth', async () => {
  expect((await asBare([...ONE_RANK, build('optional', 'cc', 'optional.c')])).stdout).toBe('without MPI\n');
});

test('a program linked with musl runs, even if mpicc hardens what it builds', async (context) => {
  need(context, 'musl-gcc', 'musl-tools');
  const hardened = '#!/bin/sh\nexec mpicc -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64 -fstack-protector-all "$@"';
  const program = build('musl', 'musl-gcc', 'optional.c');
  const argv = [...ONE_RANK, 'sh', '-c', `${program} && grep -q mpi-probe /proc/$$/maps`];
  const { stdout } = await finish(start(argv, { SCANSION_MPICC: script('hardened', hardened) }));
  expect(stdout).toBe('without MPI\n');
});

test.for([
  ['bound at once, and read-only then', '-fno-plt -Wl,-z,now,-z,relro'],
  ['at a fixed address', '-fno-pie -no-pie -Wl,-z,lazy,--hash-style=sysv'],
  ["with AddressSanitizer's shared runtime", '-fsanitize=address'],
  ["with AddressSanitizer's static runtime", '-fsanitize=address -static-libasan'],
])('a program that is linked %s is counted', async ([, flags]) => {
  const program = build(place.newName(), 'mpicc', 'examples/heat.c', ...flags.split(' '));
  const line = `ASAN_OPTIONS=detect_leaks=0 mpirun -np 1 ${program} --iterations 3 --size 16`;
  expect(countsOf(await finish(start(['sh', '-c', line])), 'MPI_Allreduce')).toEqual([3]);
});

test('a program is counted behind a tool that looks MPI_Init up', async () => {
  const LD_PRELOAD = build('lookup.so', 'cc', 'lookup-tool.c', ...SHARED, '-ldl');
  const job = await finish(start([...ONE_RANK, heat(), '--iterations', '3'], { LD_PRELOAD }));
  expect(countsOf(job, 'MPI_Allreduce')).toEqual([3]);
});

test("a launcher's environment gains only the probe and our own names", async () => {
  const launcher = script('mpirun', '#!/bin/sh\nexec env -0');
  const entries = ({ stdout }) => stdout.split('\0').filter((entry) => !entry.startsWith('SCANSION_'));
  const bare = entries(await place.start(launcher, [], { env: OPEN_MPI }).done);
  const watched = entries(await finish(start([launcher])));
  expect(watched.filter((entry) => !bare.includes(entry))).toEqual([expect.stringMatching(/^LD_PRELOAD=.*mpi-probe/)]);
});
