// A real Slurm of two nodes, node1 and node2, for all the tests of a file. The partition "main" is the default and has
// both; "short" has node2, for up to 30 minutes.
import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import { startTrialCluster, type TrialCluster } from '@scansion/trial-cluster/cluster';
import { afterAll, beforeAll, beforeEach } from 'vitest';
import { need } from './harness.ts';

const PACKAGES = { munged: 'munge', slurmctld: 'slurmctld', slurmd: 'slurmd', sbatch: 'slurm-client' };

/** Each node has `cores` cores, and 1 GiB for each. Every test of the file needs Slurm. */
export function slurmCluster({ cores = 4 } = {}) {
  process.env.PATH += ':/usr/sbin';
  let running: TrialCluster | undefined;
  beforeAll(async () => {
    const isInstalled = (program) => spawnSync('sh', ['-c', 'command -v "$0"', program]).status === 0;
    if (Object.keys(PACKAGES).every(isInstalled)) running = await startTrialCluster(cores);
  });
  beforeEach((context) => {
    if (!running) for (const [program, name] of Object.entries(PACKAGES)) need(context, program, name);
  });
  afterAll(() => running?.stop());
  return {
    /** Give it to whatever is to use the cluster, as in `place.bash('srun …', { env: cluster.env })`. */
    get env() {
      return running?.variables ?? {};
    },
    /** Runs one of Slurm's commands, and answers with what it printed. */
    async ask(program, ...args) {
      const env = { PATH: process.env.PATH, ...running.variables };
      return (await promisify(execFile)(program, args, { env })).stdout.trim();
    },
  };
}

/** Open MPI between the two nodes. Shared memory would take them for one, and each would bind to the same core. */
export const MPI_ON_CLUSTER = {
  OMPI_ALLOW_RUN_AS_ROOT: '1',
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: '1',
  OMPI_MCA_pml: 'ob1',
  OMPI_MCA_btl: 'self,tcp',
  OMPI_MCA_btl_tcp_if_include: 'lo',
  OMPI_MCA_oob_tcp_if_include: 'lo',
  OMPI_MCA_hwloc_base_binding_policy: 'none',
};
