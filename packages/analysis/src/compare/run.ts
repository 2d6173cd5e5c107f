import type { Inputs, Job, JobNeeds } from '@scansion/protocol';

/** All that a comparison reads of one run. */
export interface ComparedRun {
  job: Job;
  needs: Pick<JobNeeds, 'requested' | 'predicted' | 'used'>;
  inputs: Inputs | undefined;
  /** Summed over its samples. Null where a metric was not measured throughout. */
  work: { tasks: number | null; readBytes: number | null; pausedSeconds: number };
}

/** Of its last attempt, for a job that had several. */
export const secondsOf = ({ job, needs }: ComparedRun) => needs.used?.seconds ?? job.totals.wallSeconds;
