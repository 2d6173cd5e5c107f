import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { findGang, takeTurn } from '../../gang.ts';
import { CoreDemand } from '../../monitor/core-demand.ts';
import { readShare } from './environment.ts';
import { parseLimits, withLimits } from './limits.ts';
import { srunScript } from './srun-script.ts';

const MiB = 2 ** 20;
const BATCH = { SLURM_JOB_ID: '812', SLURMD_NODENAME: 'n1', SLURM_CPUS_ON_NODE: '8', SLURM_TASKS_PER_NODE: '8' };
const STEP = {
  ...BATCH,
  SLURM_STEP_ID: '0',
  SLURM_PROCID: '0',
  SLURM_STEP_NUM_TASKS: '7',
  SLURM_SRUN_COMM_PORT: '4001',
};

function scratch() {
  const directory = mkdtempSync(join(tmpdir(), "scansion it's-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return directory;
}

describe('the environment', () => {
  test("a task has its share of its node's CPUs", () => {
    const env = { ...STEP, SLURM_STEP_TASKS_PER_NODE: '2(x3),1' };
    expect(readShare({ ...env, SLURM_NODEID: '2' }).node).toEqual({ cpus: 8, ownCpus: 4, ownTasks: 1 });
    expect(readShare({ ...env, SLURM_NODEID: '3' }).node.ownCpus).toBe(8);
  });

  test('a batch script, and the shell of salloc, are in no step', () => {
    expect(readShare(BATCH)).toMatchObject({ step: null, node: { ownCpus: 8, ownTasks: 1 } });
    expect(readShare({ ...BATCH, SLURM_STEP_ID: '4294967290' }).step).toBeNull();
    expect(readShare({ SLURM_JOB_ID: '812' }).node).toBeNull();
    expect(readShare({ SLURM_JOB_ID: 'soon' })).toBeUndefined();
  });

  test('the limits are read where Slurm sets them, and otherwise as scontrol writes them', () => {
    const env = {
      PATH: '/nowhere',
      SLURM_JOB_START_TIME: '1000',
      SLURM_JOB_END_TIME: '1600',
      SLURM_MEM_PER_CPU: '100',
    };
    const memory = { bytes: 100 * MiB, isPerCpu: true };
    expect(withLimits(readShare(BATCH), env)).toMatchObject({ limitSeconds: 600, earlierSeconds: 0, memory });
    expect(withLimits(readShare(BATCH), { PATH: '/nowhere' })).toMatchObject({ limitSeconds: null, memory: null });
    const shown = (limit, size) =>
      `JobId=1 JobName=RunTime=9\n   RunTime=01:02:03 TimeLimit=${limit} TimeMin=N/A\n   MinCPUsNode=1 MinMemoryNode=${size} MinTmpDiskNode=0`;
    expect(parseLimits(shown('2-00:00:01', '1.50G'))).toEqual({
      runSeconds: 3723,
      limitSeconds: 172_801,
      memory: { bytes: 1536 * MiB, isPerCpu: false },
    });
    expect(parseLimits(shown('UNLIMITED', '0'))).toMatchObject({ limitSeconds: null, memory: null });
  });
});

describe('a gang', () => {
  const keyOf = (changes) => findGang({ ...STEP, ...changes })?.key;

  test("has one key for a step's tasks, and another after a requeue or when Slurm uses the number again", () => {
    expect(keyOf({ SLURM_PROCID: '6', SLURMD_NODENAME: 'n4' })).toBe(keyOf({}));
    const others = [
      { SLURM_STEP_ID: '1' },
      { SLURM_RESTART_COUNT: '1' },
      { SLURM_SRUN_COMM_PORT: '4002' },
      { SCANSION_TDP: '/a' },
    ];
    expect(new Set([{}, ...others].map(keyOf)).size).toBe(5);
  });

  test("is not one task, a person's terminal, or the step of an mpirun's daemons", () => {
    const alone = [{ SLURM_STEP_NUM_TASKS: '1' }, { SLURM_PTY_PORT: '1' }, { MPI_LOCALRANKID: '0' }];
    expect(alone.map(keyOf)).toEqual([undefined, undefined, undefined]);
    const rank = { OMPI_COMM_WORLD_RANK: '1', OMPI_COMM_WORLD_SIZE: '2', PMIX_NAMESPACE: '77' };
    expect(findGang({ ...STEP, ...rank })).toEqual(findGang({ ...BATCH, ...rank }));
  });

  test("counts a task's runs, and the last leaves nothing behind", () => {
    const directory = scratch();
    vi.stubEnv('TMPDIR', directory);
    onTestFinished(() => void vi.unstubAllEnvs());
    expect([false, false, true].map((isLast) => takeTurn(findGang(STEP), isLast))).toEqual([0, 1, 2]);
    expect(readdirSync(directory)).toEqual([]);
  });
});

test('the cores that a job needs are those of its parallel phase, unless that is brief', () => {
  const enough = (...phases) => {
    const demand = new CoreDemand();
    for (const [cores, waiting, seconds] of phases)
      demand.add({ 'cpu.cores': cores, 'cpu.waitingThreads': waiting }, seconds);
    return demand.enough(16);
  };
  expect(enough()).toBe(1);
  expect(enough([1.04, 0, 100], [8, 0, 1])).toBe(1);
  expect(enough([1, 0, 50], [4, 0, 50])).toBe(4);
  expect(enough([1, 9, 1], [2, 1.9, 100])).toBe(4);
  expect(enough([1, 0, 1], [0.3, 1.3, 100])).toBe(1);
  expect(enough([1, 0, 1], [2, 500, 100])).toBe(15);
});

describe("the job's srun", () => {
  /** The real one is played by a script that prints its options, and runs what follows them. */
  function srun(args, { hasStarter = true } = {}) {
    const directory = scratch();
    const [own, real] = [join(directory, 'own'), join(directory, 'real')];
    const script = (path, text) => writeFileSync(path, text, { mode: 0o755 });
    for (const folder of [own, real]) mkdirSync(folder);
    script(
      join(real, 'srun'),
      '#!/bin/bash\nwhile [[ $# -gt 0 && $1 != /bin/bash ]]; do printf "%s\\n" "$1"; shift; done; exec "$@"',
    );
    script(join(directory, 'app'), '#!/bin/bash\nprintf "app %s\\n" "$@"');
    if (hasStarter) script(join(directory, 'node'), '#!/bin/bash\necho starter; shift 4; exec "$@"');
    script(
      join(own, 'srun'),
      srunScript(
        own,
        ['app', 'node', 'app'].map((name) => join(directory, name)),
      ),
    );
    const env = { PATH: `${own}:${real}:/usr/bin:/bin` };
    const lines = execFileSync('srun', args, { env, cwd: directory, encoding: 'utf8' }).trimEnd().split('\n');
    return { lines, isMarked: existsSync(join(own, 'unmeasured')) };
  }

  test('puts a starter after the options, and changes no word', () => {
    const options = ['-n', '2', '-N2', '-lu', '-K1', '--mpi=pmix', '--time', '5', '--exact', '--external-launcher'];
    expect(srun([...options, 'app', '-n', "a 'b' $c", ''])).toEqual({
      lines: ['--job-name=app', ...options, 'starter', 'app -n', "app a 'b' $c", 'app'],
      isMarked: false,
    });
  });

  test('runs the command by itself on a node that lacks the starter', () => {
    expect(srun(['./app', 'x'], { hasStarter: false }).lines).toEqual(['--job-name=app', 'app x']);
  });

  test('takes a question for no step', () => {
    expect(srun(['--version'])).toEqual({ lines: ['--version'], isMarked: false });
  });

  test.each([
    '--multi-prog tasks.conf',
    '--newfangled 3 app',
    '-ln2 app',
    '-n1 a : -n1 b',
    '--bcast=/tmp/a app',
    '-n2 scansion run -- app',
  ])('leaves "%s" as it is', (line) => {
    expect(srun(line.split(' '))).toEqual({ lines: line.split(' '), isMarked: true });
  });
});
