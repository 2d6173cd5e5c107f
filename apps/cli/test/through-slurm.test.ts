import { expect, test } from 'vitest';
import { slurmCluster } from './slurm-cluster.ts';

const cluster = slurmCluster();

test('the partition short runs its jobs on node2', async () => {
  expect(await cluster.ask('srun', '-p', 'short', 'printenv', 'SLURMD_NODENAME')).toBe('node2');
});
