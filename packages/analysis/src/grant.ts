import type { JobIdentity } from '@scansion/protocol';

/** Slurm counts the starter in its job. An agent does not. */
const STARTER_BYTES = 64 * 2 ** 20;

/** Memory that was granted to one starter's part of a job, whether or not a cgroup enforces it. */
export interface MemoryGrant {
  bytes: number;
  /** What the starter itself takes of that. */
  starterBytes: number;
}

/** The tasks on a node share its memory as they do its CPUs. */
export function grantOf({
  slurm,
  memoryLimitBytes,
}: Pick<JobIdentity, 'slurm' | 'memoryLimitBytes'>): MemoryGrant | undefined {
  if (slurm?.memory && slurm.node) {
    const { cpus, ownCpus } = slurm.node;
    const share = slurm.memory.isPerCpu ? ownCpus : Math.min(1, ownCpus / cpus || 1);
    return { bytes: slurm.memory.bytes * share, starterBytes: STARTER_BYTES };
  }
  return memoryLimitBytes ? { bytes: memoryLimitBytes, starterBytes: 0 } : undefined;
}
