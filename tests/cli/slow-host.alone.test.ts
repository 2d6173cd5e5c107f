// Each node's rank gets a core of its own, so other load would be a true diagnosis too.
import { execFileSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { stillHolds } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { MPI_ON_CLUSTER } from '../support/open-mpi.ts';
import { ROOT } from '../support/paths.ts';
import { need } from '../support/programs.ts';
import { slurmCluster } from '../support/slurm-cluster.ts';
import { servedPlace } from '../support/vitest.ts';

const cluster = slurmCluster();
const place = servedPlace();

/** `before` precedes the second node's command. */
async function faultsOf(name, flags, expected, before = '') {
  const command = `$S run --quiet --name ${name} -- ./heat --seconds 60 --size 1024 ${flags}`;
  const task = `taskset -pc $SLURM_PROCID $$; [ $SLURM_PROCID = 0 ] && exec ${command}; ${before} ${command}`;
  const run = place.start('srun', ['-N2', '--mpi=pmix', 'sh', '-c', task], {
    env: { ...cluster.env, ...MPI_ON_CLUSTER },
  });
  const look = async () => {
    const { findings = [] } = await place.get(`/jobs/${name}`);
    const faults = findings.filter((each) => stillHolds(each) && /^(slow-host|load-imbalance)$/.test(each.id));
    return faults.map(({ id, focus }) => `${id} ${focus}`);
  };
  await expect.poll(look).toEqual([expected]);
  await place.post(`/jobs/${name}/cancel`);
  await run.done;
}

test('MPI on two nodes: a slow rank is told from a slow host', async (context) => {
  need(context, 'mpicc', 'libopenmpi-dev');
  if (availableParallelism() < 2) context.skip('needs two cores');
  execFileSync('mpicc', ['-O1', '-o', place.path('heat'), join(ROOT, 'examples/heat.c')]);
  await faultsOf('skewed', '--skew 5', 'load-imbalance /Pattern/rank-1');

  const neighbour = `timeout 60 sh -c 'while :; do :; done' & trap "kill $!" EXIT; nice -n 5`;
  await faultsOf('crowded', '', 'slow-host /Machine/node2', neighbour);
});
