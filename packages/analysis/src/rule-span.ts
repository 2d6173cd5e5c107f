// What a rule says of the whole span for which it has held: its own sentence, over the means of what it read.

import type { Evidence } from '@scansion/protocol';
import type { Rule } from './rules/rule.ts';
import type { RuleSpan, RuleState } from './rules/rule-state.ts';
import { render } from './rules/template.ts';
import { withValues } from './rules/values.ts';
import type { Variables } from './rules/variables.ts';

/** The age, the settings and what the models propose are of the present, as the rule's action is. */
const NOT_MEASURED = /^(job\.|knob|model\.)/;

/** `before` is the rule's state at the sample before, and `now` has just been found true of these variables. */
export function spanOf(rule: Rule, before: RuleState | undefined, now: RuleState, variables: Variables): RuleSpan {
  const earlier = before?.stamp === now.stamp && before.sinceSeconds === now.sinceSeconds ? before.span : undefined;
  const samples = (earlier?.samples ?? 0) + 1;
  const means: RuleSpan['means'] = { ...earlier?.means };
  for (const name of rule.reads) {
    const value = variables[name];
    if (typeof value !== 'number' || NOT_MEASURED.test(name)) continue;
    const mean = means[name] ?? value;
    means[name] = mean + (value - mean) / samples;
  }
  rule.memo.begin();
  return { samples, means, summary: render(rule.say, withValues(variables, means)) };
}

export function wordsOf({ diagnosis, span }: RuleState): {
  summary: string;
  evidence: Evidence[];
  latestSummary: string;
} {
  const evidence = diagnosis.evidence.map((one) => ({ ...one, value: span?.means[one.name] ?? one.value }));
  return { summary: span?.summary ?? diagnosis.summary, evidence, latestSummary: diagnosis.summary };
}
