// How a starter tells, from its environment alone, which launcher started it. The pool needs none of this: its order says all.
import type { JobIdentity } from '@scansion/protocol';
import type { Environment } from '../environment.ts';

/** The names of the variables that tell a task of the others that were launched with it. */
export interface GangVariables {
  index: string;
  count: string;
  /** Their values are the same for all its tasks, and for no other launch. */
  launch: string[];
}

/** What the launcher has granted to this starter. */
export interface Allocation {
  /** Its name for this host, which need not be the host name. */
  host: string | undefined;
  /** Begins the job's id. */
  idPrefix: string;
  /** Its fields of the starter's identity. Only one starter of a job `isFirst`, and may ask the launcher for more. */
  describe(isFirst: boolean): Partial<JobIdentity>;
}

export interface Launcher {
  /** Undefined if this launcher did not start the job. */
  recognise(env: Environment): Allocation | undefined;
  /** Undefined unless it started this process as one of several tasks. */
  gangVariables?(env: Environment): GangVariables | undefined;
  /** Whether the CPUs that the starter was given are all that its job may use. */
  bindsCpus?(identity: JobIdentity): boolean;
}
