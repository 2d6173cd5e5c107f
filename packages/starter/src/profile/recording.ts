// What the two methods of profiling share.
import type { Stat } from '@scansion/procfs';
import { metered } from '../process/own-cpu.ts';
import { CallTreeBuilder } from './call-tree.ts';

/** The message says why, and what to install or allow. */
export class CannotProfile extends Error {}

/** perf is missing, or the kernel forbids it. */
export class PerfUnavailable extends CannotProfile {}

export interface Plan {
  target: Stat;
  busyThreadIds: number[];
  seconds: number;
  /** The search's profiles must be cheap. A person's may cost more, to show more. */
  isThrifty: boolean;
  /** The job's private one. */
  directory: string;
}

export class Recording {
  readonly plan: Plan;
  readonly tree = new CallTreeBuilder();
  /** What limits the profile's use. */
  readonly notes: string[] = [];
  /** Aborted when the starter leaves. Listeners end what they started, there and then. */
  readonly signal: AbortSignal;
  readonly charge: (cpuSeconds: number) => void;

  constructor(plan: Plan, signal: AbortSignal, charge: (cpuSeconds: number) => void) {
    this.plan = plan;
    this.signal = signal;
    this.charge = charge;
  }

  /** Does some of the starter's own work, and charges its CPU time. */
  metered<Result>(work: () => Result): Result {
    return metered(work, this.charge);
  }
}

export const ENDED_EARLY = 'The process ended during the profile, so this is what was gathered until then.';
