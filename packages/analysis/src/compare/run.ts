import type { Inputs, Job, JobNeeds, TaskCount } from '@scansion/protocol';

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

/** A starter that gave no count of its own left one in its samples, without the tasks of the last second. */
export function taskCountOf({ job, work }: ComparedRun): TaskCount | null {
  return job.taskCount ?? (work.tasks === null ? null : { tasks: work.tasks, precision: 'at-least' });
}
