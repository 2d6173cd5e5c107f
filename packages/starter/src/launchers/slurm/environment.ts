// What Slurm tells a job in its environment.
import type { SlurmShare } from '@scansion/protocol';
import { digits, type Environment, wholeNumber } from '../../environment.ts';

/** Slurm gives its own steps, such as the interactive shell of `salloc`, numbers near 2³². */
const FIRST_SPECIAL_STEP = 0xffff_fff0;

/** One node's number in a list such as `2(x3),1`. */
function countOn(list: string | undefined, node: number): number | undefined {
  let left = node;
  for (const [, count, repeats = 1] of (list ?? '').matchAll(/(\d+)(?:\(x(\d+)\))?/g)) {
    left -= Number(repeats);
    if (left < 0) return Number(count) || undefined;
  }
  return undefined;
}

function readNode(env: Environment, isStep: boolean): SlurmShare['node'] {
  const cpus = wholeNumber(env.SLURM_CPUS_ON_NODE);
  if (!env.SLURMD_NODENAME || !cpus) return null;
  const tasksByNode = isStep ? env.SLURM_STEP_TASKS_PER_NODE : env.SLURM_TASKS_PER_NODE;
  const tasks = countOn(tasksByNode, wholeNumber(env.SLURM_NODEID) ?? 0) ?? 1;
  const ranks = wholeNumber(env.OMPI_COMM_WORLD_LOCAL_SIZE);
  if (isStep || ranks) return { cpus, ownCpus: Math.max(1, cpus / (ranks || tasks)), ownTasks: 1 };
  // With no count asked for, Slurm lists a task for each CPU, though a batch script is one.
  const isCounted = Boolean(env.SLURM_NTASKS ?? env.SLURM_NTASKS_PER_NODE);
  return { cpus, ownCpus: cpus, ownTasks: isCounted ? tasks : 1 };
}

/** Undefined outside Slurm. It leaves out the limits, which the environment may lack. */
export function readShare(env: Environment): SlurmShare | undefined {
  const job = digits(env.SLURM_JOB_ID);
  if (job === null) return undefined;
  const isStep = (wholeNumber(env.SLURM_STEP_ID) ?? FIRST_SPECIAL_STEP) < FIRST_SPECIAL_STEP;
  const [arrayJob, arrayTask] = [digits(env.SLURM_ARRAY_JOB_ID), digits(env.SLURM_ARRAY_TASK_ID)];
  // Of the ranks of an `mpirun`, those on other nodes are in the step of its daemons, which is no name for them all.
  const step = isStep && !env.OMPI_COMM_WORLD_SIZE ? digits(env.SLURM_STEP_ID) : null;
  return {
    cluster: env.SLURM_CLUSTER_NAME?.slice(0, 100) || 'slurm',
    job,
    step,
    array: arrayJob && arrayTask ? { job: arrayJob, task: arrayTask } : null,
    restarts: wholeNumber(env.SLURM_RESTART_COUNT) ?? 0,
    partition: env.SLURM_JOB_PARTITION?.slice(0, 100) || null,
    node: readNode(env, isStep),
    memory: null,
    limitSeconds: null,
    earlierSeconds: 0,
  };
}
