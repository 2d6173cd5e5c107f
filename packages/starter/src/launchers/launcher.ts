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
interface Allocation {
  /** Its name for this host, which need not be the host name. */
  host: string | undefined;
  /** Begins the job's id. */
  idPrefix?: string;
  /** Which start of the job this is, where the launcher may start one again. */
  startNumber?: number | undefined;
  /** The words that start the command that follows them once for each task. */
  taskLauncher?: string[];
  /** Its fields of the starter's identity. Only one starter of a job `isFirst`, and may ask the launcher for more. */
  describe(isFirst: boolean): Partial<JobIdentity>;
}

export interface Launcher {
  /** Undefined if this launcher did not start the job. */
  recognise(env: Environment): Allocation | undefined;
  /** Undefined unless it started this process as one of several tasks. */
  gangVariables?(env: Environment): GangVariables | undefined;
  /** The cores that it has allotted, which are all that the job may use; and those that the job has on this node. */
  coresOf?(identity: JobIdentity): { own: number; onNode: number } | undefined;
}

/** The parts of a job that its launcher starts elsewhere, each with a starter that joins the job. */
export interface Steps {
  /** Says whether every step was given starters. */
  close(): boolean;
}
