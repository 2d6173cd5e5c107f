// A real Slurm of two nodes, node1 and node2, for all the tests of a file. The partition "main" is the default and has
// both; "short" has node2, for up to 30 minutes.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { startTrialCluster, type TrialCluster } from '@scansion/trial-cluster/cluster';
import { afterAll, beforeAll, beforeEach } from 'vitest';
import { hasSlurm, needSlurm } from './programs.ts';

/** Each node has `cores` cores, and 1 GiB for each. Every test of the file needs Slurm. */
export function slurmCluster({ cores = 4, gpuFiles = [] } = {}) {
  process.env.PATH += ':/usr/sbin';
  let running: TrialCluster | undefined;
  beforeAll(async () => {
    if (hasSlurm()) running = await startTrialCluster(cores, gpuFiles);
  });
  beforeEach((context) => needSlurm(context));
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
