// A job that this server submits to Slurm.

/** What only Slurm understands of a job. The pool ignores it. */
export interface SlurmOptions {
  partition?: string;
  timeSeconds?: number;
  account?: string;
  qos?: string;
  constraint?: string;
  reservation?: string;
  gres?: string;
}

/** Slurm's side of a match. Its state and reason are in its own words, and null until it has been asked. */
export interface SlurmRun {
  jobId: string | null;
  /** Null for Slurm's default. */
  partition: string | null;
  /** What sbatch was asked for. */
  flags: string[];
  /** The best-ranked nodes, as a Slurm host list, while the job is offered to them alone. */
  preferred: string | null;
  state: string | null;
  /** Why it waits, or last waited. */
  reason: string | null;
  /** Where it really ran. */
  node: string | null;
}
