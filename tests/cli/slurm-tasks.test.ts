// Jobs of several tasks, job arrays and files, through a real Slurm.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { submitFrom } from '../support/gates.ts';
import { ROOT } from '../support/paths.ts';
import { need } from '../support/programs.ts';
import { slurmCluster } from '../support/slurm-cluster.ts';
import { emptyPlace } from '../support/vitest.ts';

const cluster = slurmCluster({ cores: 8 });
const place = emptyPlace({ onTestFinished: afterAll });
const AS_ROOT = { OMPI_ALLOW_RUN_AS_ROOT: '1', OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: '1' };
const RANKS = `#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int argc, char **argv) {
  int size;
  MPI_Init(&argc, &argv);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int step = 0; step < atoi(argv[1]); step++) { usleep(100000); MPI_Barrier(MPI_COMM_WORLD); }
  printf("%d ranks\\n", size);
  return MPI_Finalize();
}`;

beforeAll(async () => {
  if (cluster.env.SLURM_CONF) await place.serve({ env: { ...cluster.env, ...AS_ROOT } });
});

const say = (...args) => place.scansion(args).done;
const show = (id) => place.get(`/jobs/${id}`);
const submit = (...args) => submitFrom(place, ['--on', 'slurm', ...args]);
const sweep = async (...args) => {
  const { settings } = JSON.parse((await say('sweep', '--on', 'slurm', '--repeat', '1', '--json', ...args)).stdout);
  return Promise.all(settings.flatMap(({ jobs }) => jobs.map(show)));
};

describe.concurrent('through Slurm', { timeout: 240_000 }, () => {
  test('an MPI job over two nodes is submitted, watched and swept', async (context) => {
    const { expect } = context;
    need(context, 'mpicc', 'libopenmpi-dev');
    writeFileSync(place.path('ranks.c'), RANKS);
    await place.start('mpicc', ['-o', 'ranks', 'ranks.c']).output();
    const mpirun = [
      'mpirun',
      '--bind-to',
      'none',
      '--mca',
      'btl',
      'self,tcp',
      '--mca',
      'btl_tcp_if_include',
      'lo',
      './ranks',
    ];
    const id = await submit('--nodes', '2', '--tasks', '2', '--', ...mpirun, '20');
    expect((await say('wait', id)).code, (await say('logs', id)).stdout).toBe(0);
    expect(await show(id)).toMatchObject({
      pattern: 'spmd',
      hosts: ['node1', 'node2'],
      ranks: [{ rank: 0 }, { rank: 1 }],
      match: { chosen: 'node1' },
    });
    const runs = await sweep('--nodes', '2', '--tasks', '{n}', '--vary', 'n=2,3', '--', ...mpirun, '1');
    const outputs = await Promise.all(runs.map((run) => place.get(`/jobs/${run.id}/output`)));
    expect(outputs.map(({ text }) => text.match(/\d ranks/g))).toEqual([
      Array(2).fill('2 ranks'),
      Array(3).fill('3 ranks'),
    ]);
  });

  test('a command that names no launcher is started once for each task', async ({ expect }) => {
    const id = await submit('--nodes', '2', '--tasks', '2', '--', 'printenv', 'SLURMD_NODENAME');
    expect((await say('wait', id)).code).toBe(0);
    expect((await say('logs', id)).stdout.match(/^node\d$/gm).sort()).toEqual(['node1', 'node2']);
    const { stderr } = await say('submit', '--on', 'slurm', '--nodes', '3', '--', 'true');
    expect(stderr).toMatch(/3 nodes/);
  });

  test("a sweep's round is one job array, whose runs take turns on one node", async ({ expect }) => {
    const runs = await sweep('--vary', 'n=1,2,3', '--', 'sh', '-c', 'mkdir turn && sleep 0.{n} && rmdir turn');
    const [{ host, slurm }] = runs;
    expect(runs).toMatchObject(Array(3).fill({ state: 'succeeded', host, slurm: { array: { job: slurm.array.job } } }));
    expect(runs.map(({ match }) => match.slurm.jobId).sort()).toEqual(
      [0, 1, 2].map((task) => `${slurm.array.job}_${task}`),
    );
  });

  test('a sweep that prepares each run here submits them one by one', async ({ expect }) => {
    const runs = await sweep(
      '--vary',
      'n=1,2',
      '--prepare',
      'echo {n} >prepared',
      '--',
      'grep',
      '-q',
      '{n}',
      'prepared',
    );
    expect(runs).toMatchObject(Array(2).fill({ state: 'succeeded', slurm: { array: null } }));
  });

  test('files go along and come back', async ({ expect }) => {
    const id = await submit(
      '--send',
      join(ROOT, 'package.json'),
      '--fetch',
      'listing',
      '--',
      'sh',
      '-c',
      'ls >listing',
    );
    expect([(await say('wait', id)).code, place.read('listing')]).toEqual([0, 'listing\npackage.json\n']);
    expect(readdirSync(place.path('home/work'))).toEqual([]);
  });
});
