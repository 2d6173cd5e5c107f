import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { MPI_ON_CLUSTER } from '../support/open-mpi.ts';
import { ROOT } from '../support/paths.ts';
import { need } from '../support/programs.ts';
import { slurmCluster } from '../support/slurm-cluster.ts';
import { MiB, servedPlace } from '../support/vitest.ts';

const cluster = slurmCluster({ cores: 12 });
const place = servedPlace();

const bash = (script, env = {}) => place.bash(script, { env: { ...cluster.env, ...MPI_ON_CLUSTER, ...env } });
const named = async (name) => (await place.get(`/jobs?search=${name}`)).jobs;

/** Answers with the batch job's number. `sbatch --wait` would look only every few seconds. */
async function sbatch(name, flags, script, env) {
  writeFileSync(place.path(`${name}.sh`), `#!/bin/bash\n${script}\n`);
  return (await bash(`sbatch --parsable -o ${name}.log ${flags} ${name}.sh`, env).done).stdout.trim();
}

async function whenEnded(expect, name, count = 1) {
  await expect.poll(async () => (await named(name)).filter(({ state }) => state !== 'running')).toHaveLength(count);
  return Promise.all((await named(name)).map(({ id }) => place.get(`/jobs/${id}`)));
}

function build(context) {
  need(context, 'mpicc', 'libopenmpi-dev');
  if (!existsSync(place.path('heat'))) execFileSync('mpicc', ['-o', place.path('heat'), join(ROOT, 'examples/heat.c')]);
}

/** Slurm before 23.11 lacks this option, which changes only how a step shares its resources. */
function installNewerSrun() {
  if (existsSync(place.path('newer'))) return;
  mkdirSync(place.path('newer'));
  const lines = `for word; do shift; [ "$word" = --external-launcher ] || set -- "$@" "$word"; done
PATH=\${PATH#*newer:} exec srun "$@"`;
  writeFileSync(place.path('newer/srun'), `#!/bin/sh\n${lines}\n`, { mode: 0o755 });
}

describe.concurrent('inside Slurm', () => {
  test('a step on two nodes is one job, whose tools share the central context', async (context) => {
    const { expect } = context;
    need(context, 'python3');
    const tool = `--tool 'python3 ${ROOT}examples/tools/roll-call.py'`;
    const run = bash(`srun -N2 -n3 --mem=300M --time=9 $S run --name three ${tool} -- sh -c 'echo $SLURM_PROCID'`);
    const { code, stdout, stderr } = await run.done;
    expect([code, stdout.split('\n').sort().join('')]).toEqual([0, '012']);
    const [job] = await whenEnded(expect, 'three');
    expect(job).toMatchObject({ state: 'succeeded', hosts: ['node1', 'node2'], unavailable: [] });
    expect(job.id).toMatch(new RegExp(`^trial-${job.slurm.job}\\.0-\\w{6}$`));
    expect(job.slurm).toMatchObject({
      limitSeconds: 540,
      nodes: [{ memoryBytes: 300 * MiB }, { memoryBytes: 300 * MiB }],
    });
    const places = new RegExp(`^${job.tasks.map(({ host }) => `${host}:\\d+`).join(' ')}$`);
    expect(job.events).toContainEqual(
      expect.objectContaining({ kind: 'roll-call', text: expect.stringMatching(places) }),
    );

    const { flags } = job.slurm.next;
    expect([stderr.split(flags).length - 1, stderr.match(/watch job/g).length], stderr).toEqual([1, 1]);
    expect((await place.scansion(['show', 'three']).done).stdout).toContain(flags);
    expect((await bash(`sbatch --test-only ${flags} --wrap true`).done).code).toBe(0);
  });

  test("each line of a batch script, and of a step's script, is a job", async ({ expect }) => {
    const lines = '$S run --name lines -- true; $S run --name lines -- false';
    const number = await sbatch('lines', '-N2', `${lines}\nsrun bash -c '${lines}'`, { TMPDIR: place.directory });
    const jobs = await whenEnded(expect, 'lines', 4);
    expect(jobs.map(({ slurm, exitCode, hosts }) => [slurm.id, exitCode, hosts.length]).reverse()).toEqual([
      [number, 0, 1],
      [number, 1, 1],
      [`${number}.0`, 0, 2],
      [`${number}.0`, 1, 2],
    ]);
  });

  test('the tasks of an array are jobs of one family', async ({ expect }) => {
    const number = await sbatch('sweep', '--array=4,5', '$S run --name sweep -- true');
    const [{ slurm }] = await whenEnded(expect, 'sweep', 2);
    const family = await whenEnded(expect, slurm.family, 2);
    expect(family.map((job) => job.slurm.id).sort()).toEqual([`${number}_4`, `${number}_5`]);
  });

  test('a job that Slurm requeues is a new one', async ({ expect }) => {
    const script = '[ "$SLURM_RESTART_COUNT" ] && wait=0 || wait=60; srun $S run --name again -- sleep $wait';
    const number = await sbatch('again', '-N2', script);
    await expect.poll(async () => (await place.get('/jobs/again')).tasks).toHaveLength(2);
    await cluster.ask('scontrol', 'requeue', number);
    await expect.poll(() => cluster.ask('squeue', '-h', '-j', number, '-o', '%T')).toBe('PENDING');
    await cluster.ask('scontrol', 'update', `JobId=${number}`, 'StartTime=now');
    const jobs = await whenEnded(expect, 'again', 2);
    expect(jobs.map(({ slurm, exitCode, tasks }) => [slurm.job, slurm.restarts, exitCode, tasks.length])).toEqual([
      [number, 1, 0, 2],
      [number, 0, 143, 2],
    ]);
  });

  test('with no server, none is started, and the log still has the advice', async ({ expect }) => {
    const SCANSION_HOME = place.path('serverless');
    const { code, stderr } = await bash('srun --mem=900M $S run -- true', { SCANSION_HOME }).done;
    expect([code, readdirSync(SCANSION_HOME)]).toEqual([0, ['spool']]);
    expect(stderr).toMatch(/of 900 MiB.*\n +Next time +--mem=\d+M --cpus-per-task=1 --time=00:0\d:00/);
  });

  test('tuning stays within the CPUs of the allocation', async ({ expect }) => {
    // This cluster binds nothing, so taskset plays the part of one that does.
    const run = bash(
      'srun -c1 $S run --name loose -- sleep 60 & srun -c1 taskset -c 0 $S run --name bound -- sleep 60; wait',
    );
    for (const name of ['loose', 'bound']) await expect.poll(() => place.series(name, 'cpu.usableCores')).toContain(1);
    const { code, stderr } = await place.scansion(['tune', 'bound', 'affinity=0-1']).done;
    expect([code, stderr]).toEqual([1, expect.stringContaining('Choose from the CPUs 0,')]);
    for (const name of ['loose', 'bound']) await place.post(`/jobs/${name}/cancel`);
    await run.done;
  });

  test.for([
    ['that Slurm passes on', ''],
    ['that is exported by name', '--export=step,node,PATH,SLURM_CONF'],
    ['on a step with a name', '--job-name=mine'],
  ])('a step has the name and the environment that it would have had: one %s', async ([, flag], { expect }) => {
    const name = `${place.newName()}-same`;
    // Bash reads none of these from its environment unchanged, so `env` sets them.
    const variables = [
      ...['step', 'node', 'command', 'word', 'words', 'here', 'invitation'].map((each) => `${each}='my ${each}'`),
      ...["PS1='$ '", 'IFS=:', 'OPTIND=5', 'RANDOM=4', 'SHLVL=7', 'OLDPWD=/gone', 'SHELLOPTS=errexit:nounset'],
      ...['POSIXLY_CORRECT=1', 'BASH=mine', 'a.b=c', "'BASH_FUNC_module%%=() { :; }'", "lines='a\nb'"],
    ];
    const report = `const { env } = process, step = env.SLURM_JOB_ID + '.' + env.SLURM_STEP_ID;
      const name = require('child_process').execFileSync('squeue', ['-h', '-o%j', '--steps=' + step]);
      require('fs').writeFileSync(process.argv[2], JSON.stringify({ ...env, stepName: String(name).trim() }));`;
    writeFileSync(place.path(`${name}.cjs`), report);
    const line = `env ${variables.join(' ')} srun ${flag} ${process.execPath} ${name}.cjs $1`;
    writeFileSync(place.path(`${name}-step.sh`), `#!/bin/bash\n${line}\n`, { mode: 0o755 });
    const lines = `./${name}-step.sh ${name}.bare; $S run --name ${name} -- ./${name}-step.sh ${name}.watched`;
    await sbatch(name, '-n1', lines, { SCANSION_URL: place.url, SCANSION_TOKEN: place.token });
    const [job] = await whenEnded(expect, name);
    expect([job.state, job.slurm.next], place.read(`${name}.log`)).toEqual(['succeeded', expect.anything()]);

    const mayDiffer = /^(SCANSION_|LD_PRELOAD$|SLURM_(STEP_?ID|TASK_PID|\w+_PORT)$)/;
    const [bare, watched] = ['bare', 'watched'].map((way) =>
      Object.fromEntries(
        Object.entries(JSON.parse(place.read(`${name}.${way}`))).filter(([key]) => !mayDiffer.test(key)),
      ),
    );
    expect(bare).toMatchObject({ step: 'my step', node: 'my node' });
    expect(watched).toEqual(bare);
  });

  test.for([
    ['srun scansion run', 'srun --mpi=pmix $S run --name NAME --'],
    ['scansion run -- srun', '$S run --name NAME -- srun --mpi=pmix'],
    ['scansion run -- mpirun', '$S run --name NAME -- mpirun'],
    [
      'scansion run -- mpirun, with --external-launcher',
      'PATH=$PWD/newer:$PATH OMPI_MCA_plm_slurm_args=--external-launcher PRTE_MCA_plm_slurm_args=--external-launcher $S run --name NAME -- mpirun',
    ],
  ])('MPI on two nodes has one view of its ranks under %s', async ([, launch], context) => {
    const { expect } = context;
    build(context);
    installNewerSrun();
    const name = `${place.newName()}-mpi`;
    const remote = { SCANSION_URL: place.url, SCANSION_TOKEN: place.token };
    await sbatch(name, '-N2 -n2', `${launch.replace('NAME', name)} ./heat --iterations 5 --size 16`, remote);
    const [{ id }] = await whenEnded(expect, name);
    // A job ends with its command, and the last frame from another node may come after that.
    await expect
      .poll(
        async () =>
          (await place.get(`/jobs/${id}`)).ranks.filter(({ calls }) => calls?.some((call) => call.count >= 5)),
        { message: place.read(`${name}.log`) },
      )
      .toHaveLength(2);
    const job = await place.get(`/jobs/${id}`);
    expect(job, place.read(`${name}.log`)).toMatchObject({ state: 'succeeded', pattern: 'spmd', unavailable: [] });
    const countOf = ({ calls }) => calls.find((call) => call.name === 'MPI_Allreduce').count;
    expect(job.ranks.map((row) => [row.rank, row.host, countOf(row)])).toEqual([
      [0, 'node1', 5],
      [1, 'node2', 5],
    ]);
    expect(job.efficiency.parallelEfficiency).toBeGreaterThan(0);
    expect(job.slurm.next.flags).toMatch(/^--mem=/);
  });
});
