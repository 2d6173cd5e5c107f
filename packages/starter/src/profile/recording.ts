// What the methods of profiling share.

import type { Stat } from '@scansion/procfs';
import type { Profile } from '@scansion/protocol';
import { metered } from '../process/own-cpu.ts';
import { CallTreeBuilder, ROOT } from './call-tree.ts';

/** The message says why, and what to install or allow. */
export class CannotProfile extends Error {}

export interface Plan {
  target: Stat;
  busyThreadIds: number[];
  seconds: number;
  /** The search's profiles must be cheap. A person's may cost more, to show more. */
  isThrifty: boolean;
  /** The job's private one. */
  directory: string;
}

type Roles = NonNullable<Profile['roles']>;

export class Recording {
  readonly plan: Plan;
  readonly tree = new CallTreeBuilder();
  /** What limits the profile's use. */
  readonly notes: string[] = [];
  /** Aborted when the starter leaves. Listeners end what they started, there and then. */
  readonly signal: AbortSignal;
  readonly charge: (cpuSeconds: number) => void;

  readonly #roles = new Map<keyof Roles, CallTreeBuilder>();

  constructor(plan: Plan, signal: AbortSignal, charge: (cpuSeconds: number) => void) {
    this.plan = plan;
    this.signal = signal;
    this.charge = charge;
  }

  countRole(role: keyof Roles, { name, place }: { name: string; place: string }, samples = 1): void {
    const tree = this.#roles.get(role) ?? new CallTreeBuilder();
    this.#roles.set(role, tree);
    tree.count(tree.call(ROOT, name, place), samples);
  }

  /** The hottest of each, with its share of that role's samples. */
  get roles(): Roles {
    return Object.fromEntries([...this.#roles].map(([role, tree]) => [role, tree.hot()[0]]));
  }

  /** Does some of the starter's own work, and charges its CPU time. */
  metered<Result>(work: () => Result): Result {
    return metered(work, this.charge);
  }
}

export const ENDED_EARLY = 'The process ended during the profile, so this is what was gathered until then.';
