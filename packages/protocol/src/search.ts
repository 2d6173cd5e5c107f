// The search for a job's bottleneck, as the API gives it.
import type { Evidence } from './evidence.ts';

/** `deferred` waits for room in the cost budget. `unknown` cannot be measured, and its note says why. */
export type NodeState = 'true' | 'false' | 'testing' | 'deferred' | 'unknown';

/** One hypothesis on one focus. */
export interface SearchNode {
  key: string;
  /** The key of the node that this one refines. Null at the top. */
  parent: string | null;
  /** The id of a hypothesis, or of a rule that has held. */
  hypothesis: string;
  focus: string;
  state: NodeState;
  /** False for a node that was true earlier and is no longer tested. Its figures are from that time. */
  current: boolean;
  /** The share of the time that was measured, and the share above which the hypothesis is true. */
  share: number | null;
  threshold: number | null;
  evidence: Evidence[];
  note: string | null;
  /** When it took this state. */
  sinceSeconds: number;
}

export interface Search {
  /** Parents come before their children. */
  nodes: SearchNode[];
  /** What the finer metrics have lately cost, and may cost, as shares of the job's CPU time. */
  cost: number;
  budget: number;
  /** What is switched on now, in words. */
  measuring: string[];
}

export const TIME_USES = ['running', 'waiting', 'io', 'sync', 'idle'] as const;
export type TimeUse = (typeof TIME_USES)[number];

/** In thread-seconds. `waiting` is for a core. `idle` is time in which the job had nothing under way. */
export interface TimeSpent extends Record<TimeUse, number> {
  /** The uses that the kernel does not tell of. Their time is in `idle`. */
  unmeasured?: TimeUse[] | undefined;
}
