import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { countsOf, finish, mpiPlace, tally, until } from '../support/mpi-place.ts';
import { MPIRUN, OPEN_MPI } from '../support/open-mpi.ts';
import { findProgram, need } from '../support/programs.ts';

const { place, build, heat, calls, script, start, whileHeld } = mpiPlace();

const latest = async (run, metric, focus) => (await place.series(run.name, metric, focus)).at(-1);

describe('with the probe', () => {
  test('an unchanged solver gets rows, a pattern and its efficiency', async () => {
    const job = await finish(start([...MPIRUN, heat(), '--iterations', '200', '--size', '64']));
    expect(job).toMatchObject({ pattern: 'spmd', patternProgram: 'heat', unavailable: [] });
    expect(job.efficiency.parallelEfficiency).toBeGreaterThan(0);
    expect(job.ranks.map(({ rank, program }) => `${program} ${rank}`)).toEqual(['heat 0', 'heat 1']);
    expect(tally(job.ranks[1])).toEqual({
      MPI_Irecv: [400, 200 * 64 * 8],
      MPI_Isend: [400, 200 * 64 * 8],
      MPI_Waitall: [200, 0],
      MPI_Allreduce: [200, 200 * 16],
      MPI_Finalize: [1, 0],
    });
  });

  test('bytes come only from the arguments that count, and an error reaches the program', async () => {
    const job = await finish(start([...MPIRUN, calls(), 'exchange']));
    expect(job.stdout).toBe('got 2\nrefused\n');
    const both = {
      MPI_Sendrecv: [1, 16],
      MPI_Gather: [1, 4],
      MPI_Scatter: [1, 8],
      MPI_Allgather: [1, 12],
      MPI_Alltoallv: [1, 24],
      MPI_Bcast: [1, 0],
      MPI_Finalize: [1, 0],
    };
    expect(job.ranks.map(tally)).toEqual([
      { ...both, MPI_Send: [2, 20] },
      { ...both, MPI_Send: [1, 0], MPI_Recv: [1, 20] },
    ]);
  });

  test('no call from any thread is lost', async () => {
    const job = await finish(start(['mpirun', '--bind-to', 'none', '-np', '1', calls(), 'threads']));
    expect(countsOf(job, 'MPI_Send')).toEqual([80_000]);
  });

  test('a rank is seen inside a call that has not returned', async () => {
    await whileHeld([...MPIRUN, calls(), 'block'], {}, async (job, run) => {
      expect(job.ranks[0].calls).toMatchObject([{ name: 'MPI_Barrier', kind: 'collective', count: 0 }]);
      expect(job.ranks[0].cpus).toMatch(/^\d/);
      expect(await latest(run, 'mpi.collectiveShare', '/Pattern/rank-0')).toBeCloseTo(1, 1);
      expect(await latest(run, 'mpi.usefulShare', '/Pattern/rank-1')).toBe(1);
      expect(await latest(run, 'wait.sync', '/Sync/MPI_Barrier')).toBeCloseTo(1, 1);
      expect(await latest(run, 'mpi.callsPerSecond')).toBe(0);
    });
  });

  test('ranks that are killed keep their figures', async () => {
    const run = start([...MPIRUN, calls(), 'block', 'never']);
    await until(async () => expect(countsOf(await run.show(), 'MPI_Barrier')).toEqual([0, undefined]));
    await place.post(`/jobs/${run.name}/cancel`);
    await run.done;
    const [{ calls: made, elapsedSeconds }] = (await run.show()).ranks;
    expect(made[0].seconds).toBeLessThanOrEqual(elapsedSeconds);
  });

  test.for([
    ['counted', {}],
    ['uncounted', { SCANSION_MPI: '0' }],
  ])('a pause is no part of the time of %s ranks', async ([kind, env]) => {
    const startedAt = performance.now();
    const run = start([...MPIRUN, calls(), 'block', `gate-${kind}`], env);
    const isFound = ({ calls: made }) => (made !== null) === (kind === 'counted');
    await until(async () => expect((await run.show()).ranks.filter(isFound)).toHaveLength(2));
    await place.post(`/jobs/${run.name}/pause`);
    const pausedAt = performance.now();
    await until(async () => expect((await place.series(run.name, 'job.paused')).filter(Boolean)[3]).toBe(1));
    const pausedSeconds = (performance.now() - pausedAt) / 1000;
    const during = await run.show();
    await place.post(`/jobs/${run.name}/continue`);
    await until(async () =>
      expect((await run.show()).ranks[0].elapsedSeconds).not.toBe(during.ranks[0].elapsedSeconds),
    );
    writeFileSync(place.path(`gate-${kind}`), '');
    expect((await run.done).code).toBe(0);
    const after = await run.show();
    const ranSeconds = (performance.now() - startedAt) / 1000 - pausedSeconds;
    for (const { elapsedSeconds } of during.ranks) expect(elapsedSeconds).toBeLessThan((pausedAt - startedAt) / 1000);
    for (const { elapsedSeconds, calls: made } of after.ranks) {
      expect(elapsedSeconds).toBeLessThan(ranSeconds);
      for (const { seconds } of made ?? []) expect(seconds).toBeLessThanOrEqual(elapsedSeconds);
    }
    if (kind === 'counted')
      expect(after.ranks[0].calls).toContainEqual(expect.objectContaining({ name: 'MPI_Barrier' }));
  });

  test('a second mpirun in a script replaces the ranks', async () => {
    const lines = `mpirun -np 3 ${heat()} --iterations 5\nmpiexec -n 2 ${heat()} --iterations 7\n`;
    const job = await finish(start([script('twice', `#!/bin/sh\n${lines}`)]));
    expect(countsOf(job, 'MPI_Allreduce')).toEqual([7, 7]);
    expect(job.unavailable).toEqual([]);
  });

  test("under mpirun, the ranks' starters are one job", async () => {
    const line = `$S run --quiet --name ranks -- ${heat()} --iterations 9`;
    await place.start('mpirun', ['-np', '2', 'sh', '-c', line], { env: OPEN_MPI }).done;
    const job = await place.get('/jobs/ranks');
    expect(job.ranks).toMatchObject([{ rank: 0 }, { rank: 1 }]);
    expect(countsOf(job, 'MPI_Allreduce')).toEqual([9, 9]);
    expect(job.unavailable).toEqual([]);
  });

  test('a job says so when it has only some of the ranks', async () => {
    const [program, starter] = [
      [heat(), '--iterations', '9'],
      [place.command, 'run', '--quiet', '--name', 'half', '--'],
    ];
    const alone = ['-np', '1', 'env', '-u', 'OMPI_COMM_WORLD_SIZE', ...starter, ...program];
    await place.start('mpirun', [...alone, ':', '-np', '1', ...program], { env: OPEN_MPI }).done;
    expect((await place.get('/jobs/half')).unavailable).toEqual([expect.stringContaining('1 of 2 MPI ranks')]);
  });

  test('Fortran is counted', async (context) => {
    need(context, 'gfortran');
    const job = await finish(start(['sh', '-c', `true && mpirun -np 2 ${build('sum', 'mpifort', 'sum.f90')}`]));
    expect(tally(job.ranks[0])).toEqual({ MPI_Allreduce: [1, 12], MPI_Finalize: [1, 0] });
  });

  test('an MPI that an interpreter opens late and privately is counted', async (context) => {
    need(context, 'python3');
    const library = build('heat.so', 'mpicc', 'examples/heat.c', '-shared', '-fPIC');
    const program = `from ctypes import *\nCDLL('${library}').main(3, (c_char_p * 4)(b'heat', b'--iterations', b'4'))`;
    expect(countsOf(await finish(start([...MPIRUN, 'python3', '-c', program])), 'MPI_Allreduce')).toEqual([4, 4]);
  });

  test("the user's own preloaded tool still runs", async () => {
    const LD_PRELOAD = build('tool.so', 'mpicc', 'tool.c', '-shared', '-fPIC');
    const job = await finish(start(['mpirun', '-np', '1', heat(), '--iterations', '1'], { LD_PRELOAD }));
    expect(job.stdout).toContain('the tool ran');
    expect(countsOf(job, 'MPI_Finalize')).toEqual([1]);
  });

  test('it is built by the mpicc beside the launcher, once, in a home whose path the loader cannot take', async () => {
    const where = (name) => findProgram(name);
    mkdirSync(place.path('my mpi'));
    symlinkSync(script('launch', `#!/bin/sh\nexec ${where('mpirun')} "$@"`), place.path('my mpi/mpirun'));
    script('my mpi/mpicc', `#!/bin/sh\necho >> builds\nexec ${where('mpicc')} "$@"`);
    const env = { SCANSION_HOME: place.path('a b:c'), SCANSION_URL: place.url, SCANSION_TOKEN: place.token };
    const run = () => finish(start(['my mpi/mpirun', '-np', '1', heat(), '--iterations', '3'], env));
    const together = await Promise.all([run(), run()]);
    const builds = place.read('builds');
    for (const job of [...together, await run()]) expect(countsOf(job, 'MPI_Allreduce')).toEqual([3]);
    expect(place.read('builds')).toBe(builds);
    expect(readdirSync(place.path('a b:c/cache'))).toHaveLength(1);
  });

  test('it loads no MPI into other programs', async () => {
    const { stdout } = await finish(start(['cat', '/proc/self/maps'], { SCANSION_MPI: '1' }));
    expect(stdout).toContain('mpi-probe');
    expect(stdout).not.toContain('libmpi');
  });
});

describe('without it', () => {
  const uncounted = (program, advice) => (job) => {
    expect(job).toMatchObject({ pattern: 'spmd', patternProgram: program, efficiency: null });
    expect(job.ranks).toMatchObject([0, 1].map((rank) => ({ rank, program, calls: null })));
    expect(job.unavailable).toEqual([expect.stringMatching(advice)]);
  };

  test('a job that only mentions a launcher gets no probe', async () => {
    const commented = script('commented', '#!/bin/sh\n# no mpirun here\necho "[$LD_PRELOAD]"');
    for (const argv of [[commented], ['awk', 'BEGIN { print "[" ENVIRON["LD_PRELOAD"] "]" }', 'mpirun']]) {
      const job = await finish(start(argv, { LD_PRELOAD: '' }));
      expect(job.stdout).toBe('[]\n');
      expect(job).toMatchObject({ pattern: 'none', ranks: [], unavailable: [] });
    }
  });

  test('another kind of MPI gets its calls intact', async () => {
    const library = build('libforeign.so', 'cc', 'foreign-library.c', '-shared', '-fPIC');
    const check = uncounted('foreign', /foreign uses Foreign MPI 1.0, but .* for Open MPI. Set SCANSION_MPICC/);
    const job = await whileHeld([...MPIRUN, build('foreign', 'cc', 'foreign-program.c', library)], {}, check);
    expect(job.stdout).toBe('77 42 42\n77 42 42\n');
    check(job);
  });

  test('with no compiler, the rank is the program and not its wrapper', async () => {
    mkdirSync(place.path('bare'));
    symlinkSync(process.execPath, place.path('bare/node'));
    const wrapped = `mpirun -np 2 sh -c '"$0" block "$1"; true' ${calls()} "$1"`;
    const launcher = script('bare/mpirun', `#!/bin/sh\nPATH='${process.env.PATH}'\n${wrapped}`);
    await whileHeld([launcher], { PATH: place.path('bare') }, uncounted('calls', /no mpicc.*libopenmpi-dev/));
  });

  test("a failed build gives the compiler's reason", async () => {
    const SCANSION_MPICC = script('broken', '#!/bin/sh\necho "fatal error: mpi.h is missing" >&2; exit 1');
    const check = uncounted('calls', /could not build the probe \(fatal error: mpi.h is missing\)/);
    await whileHeld([...MPIRUN, calls(), 'block'], { SCANSION_MPICC }, check);
  });

  test('a launcher that was not foreseen gets the command for next time', async () => {
    const hidden = ['sh', '-c', `$LAUNCHER -np 2 ${calls()} block "$0"`];
    await whileHeld(hidden, { LAUNCHER: 'mpirun' }, uncounted('calls', /SCANSION_MPI=1 scansion run/));
  });
});
