// What can be measured on this machine by this user, and what would allow the rest.
import { CardFeed, hasNvml, startAsChild } from '@scansion/gpu';
import {
  canListChildren,
  findCgroups,
  findMemoryPressure,
  hasSchedstat,
  hasWchan,
  isTracingRestricted,
  readStallSeconds,
} from '@scansion/procfs';
import { SAMPLING_ADVICE } from '@scansion/protocol';
import { findCompiler } from './drivers/mpi/compiler.ts';
import { locate } from './process/command.ts';
import { findSamplingObstacle } from './sampler/permission.ts';

export interface Check {
  id: string;
  /** What it lets Scansion show. */
  measures: string;
  available: boolean;
  /** Null where it is available. */
  cause: string | null;
  cure: string | null;
}

type Lack = { cause: string; cure: string } | false | null;

const OTHER_KERNEL = "a distribution's kernel, outside sandboxes such as gVisor";
const YAMA = {
  cause: 'Yama lets a process read only its own descendants',
  cure: 'sudo sysctl kernel.yama.ptrace_scope=0',
};

/** Null where there is no driver. */
async function findGpuProblem(): Promise<string | undefined | null> {
  if (!hasNvml()) return null;
  const feed = new CardFeed(startAsChild);
  await feed.started;
  const { problem } = feed;
  feed.close();
  return problem;
}

export async function examineMachine(): Promise<Check[]> {
  const gpuProblem = await findGpuProblem();
  const obstacle = findSamplingObstacle();
  const inKernel = (has: boolean, what: string): Lack =>
    !has && { cause: `this kernel has no ${what}`, cure: OTHER_KERNEL };
  const checks: [id: string, measures: string, lack: Lack][] = [
    [
      'processes',
      "A job's processes, their CPU, memory and I/O",
      inKernel(canListChildren(), "list of a process's children"),
    ],
    ['sampling', 'Whether busy cores are useful, and the hot functions', obstacle && SAMPLING_ADVICE[obstacle]],
    ['schedstat', 'The wait for a core', inKernel(hasSchedstat(), 'schedstat')],
    ['wchan', 'What blocked threads wait for', inKernel(hasWchan(), 'wchan')],
    ['attached', 'Locks, pipes and deadlocks of an attached process', isTracingRestricted() && YAMA],
    [
      'py-spy',
      "Python's hot lines",
      locate('py-spy')
        ? isTracingRestricted() && YAMA
        : { cause: 'py-spy is not on the PATH', cure: 'pip install py-spy' },
    ],
    [
      'mpi',
      'The time in each MPI call',
      !findCompiler(undefined) && {
        cause: 'there is no mpicc to build the probe with',
        cure: "your MPI's development package, such as libopenmpi-dev",
      },
    ],
    [
      'cgroups',
      'CPU quotas and memory limits',
      findCgroups(process.pid, 'memory').length === 0 && {
        cause: 'no cgroup is mounted',
        cure: 'sudo mount -t cgroup2 none /sys/fs/cgroup',
      },
    ],
    [
      'pressure',
      'Stalls for memory',
      readStallSeconds(findMemoryPressure([])) === undefined && {
        cause: 'the kernel keeps no pressure figures',
        cure: 'psi=1 on its command line',
      },
    ],
  ];
  // A machine with no driver has nothing to mend.
  if (gpuProblem !== null) {
    const lack = gpuProblem !== undefined && { cause: gpuProblem, cure: 'a driver under which nvidia-smi works' };
    checks.push(['gpus', "A GPU's busy share, memory and power", lack]);
  }
  return checks.map(([id, measures, lack]) => ({
    id,
    measures,
    available: !lack,
    ...(lack || { cause: null, cure: null }),
  }));
}
