import { idPrefixOf, slurmIdOf } from '@scansion/protocol';
import { wholeNumber } from '../../environment.ts';
import type { Launcher } from '../launcher.ts';
import { readShare } from './environment.ts';
import { withLimits } from './limits.ts';

/** Slurm uses a job's number again after a requeue, a wrap or a loss of its state. The port of `srun` differs then. */
const OF_STEP = [
  'SLURM_CLUSTER_NAME',
  'SLURM_JOB_ID',
  'SLURM_STEP_ID',
  'SLURM_RESTART_COUNT',
  'SLURM_JOB_START_TIME',
  'SLURM_SRUN_COMM_PORT',
  'SLURM_SUBMIT_HOST',
  'SLURM_SUBMIT_DIR',
];

export const slurm: Launcher = {
  recognise(env) {
    const share = readShare(env);
    if (!share) return undefined;
    return {
      host: env.SLURMD_NODENAME,
      idPrefix: `${idPrefixOf(share.cluster)}${slurmIdOf(share)}`,
      // Before 23.11, srun does not take this from its job.
      taskLauncher: ['srun', `--cpus-per-task=${wholeNumber(env.SLURM_CPUS_PER_TASK) ?? 1}`],
      describe: (isFirst) => ({ slurm: isFirst ? withLimits(share, env) : share }),
    };
  },
  gangVariables(env) {
    // Under `--pty`, only the first task has a person at it.
    if (!env.SLURM_PROCID || env.SLURM_PTY_PORT) return undefined;
    return { index: 'SLURM_PROCID', count: 'SLURM_STEP_NUM_TASKS', launch: OF_STEP };
  },
  coresOf: ({ slurm }) => (slurm?.node ? { own: slurm.node.ownCpus, onNode: slurm.node.cpus } : undefined),
};
