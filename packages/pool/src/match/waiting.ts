import type { Allocation, JobSpec, Needs } from '@scansion/protocol';

/** A job that waits for a host. */
export interface Waiting {
  id: string;
  spec: JobSpec;
  allocation: Allocation;
  predicted: Needs | null;
  /** Where it is to run, unless that is the home of the host's user. */
  directory?: string | null;
}

/** Its allocation's cores are for each of these. */
export const taskCountOf = ({ nodes, tasks }: Pick<JobSpec, 'nodes' | 'tasks'>) => tasks ?? nodes ?? 1;
