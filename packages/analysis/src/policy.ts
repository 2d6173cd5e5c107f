import type { Rule } from './rules/rule.ts';

/** What experts have set. An analysis reads it afresh at each frame, so a change takes effect on running jobs. */
export interface Policy {
  /** In their order of precedence. The list is replaced on a change, and never edited. */
  readonly rules: readonly Rule[];
  /** By hypothesis. */
  readonly thresholds?: Record<string, number> | undefined;
  /** For a replay that needs only the rules: no search, findings or charts are made. */
  readonly isRulesOnly?: boolean;
}

export function byPrecedence(a: Rule, b: Rule): number {
  return b.priority - a.priority || (a.id < b.id ? -1 : 1);
}
