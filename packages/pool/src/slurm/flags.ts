// From what a job asks for, and what its earlier runs needed, to sbatch's flags.
import type { SlurmPartition } from '@scansion/protocol';
import { taskCountOf, type Waiting } from '../match/waiting.ts';

const MiB = 2 ** 20;
/** Slurm kills at the limit, so it lies well beyond the longest time that is expected. */
const TIME_MARGIN = { factor: 2, seconds: 300 };

/** Runs with other inputs, or with only the name in common, are too weak a ground to have a job killed on. */
function learnedSeconds({ predicted }: Waiting, partition: SlurmPartition | undefined): number | undefined {
  if (!predicted?.seconds || !(predicted.level === 'same-command' || predicted.usesInputSize)) return undefined;
  const seconds = TIME_MARGIN.factor * predicted.seconds.high + TIME_MARGIN.seconds;
  return Math.min(seconds, partition?.maxSeconds ?? seconds);
}

/** What nobody knows is left to the cluster's defaults. Each value is joined to its flag, so it can never be one. */
export function flagsFor(job: Waiting, partitionName: string | null, partition?: SlurmPartition): string[] {
  const { cores, memoryBytes, memoryFrom } = job.allocation;
  const {
    timeSeconds = learnedSeconds(job, partition),
    account,
    qos,
    constraint,
    reservation,
    gres,
  } = job.spec.slurm ?? {};
  const values = {
    partition: partitionName,
    nodes: job.spec.nodes,
    ntasks: (job.spec.tasks ?? job.spec.nodes) && taskCountOf(job.spec),
    'cpus-per-task': cores,
    mem: memoryFrom !== 'default' && `${Math.ceil(memoryBytes / MiB)}M`,
    time: timeSeconds && Math.ceil(timeSeconds / 60),
    ...{ account, qos, constraint, reservation },
    // Unlike --gpus, this works with every way that a cluster may select nodes.
    gres: [job.allocation.gpus && `gpu:${job.allocation.gpus}`, gres].filter(Boolean).join(),
  };
  return Object.entries(values).flatMap(([flag, value]) => (value ? `--${flag}=${value}` : []));
}
