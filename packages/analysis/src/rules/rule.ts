import type { Evidence, Finding, Pattern, Severity } from '@scansion/protocol';
import { bind, type Expression } from './cel.ts';
import type { RuleTest } from './schema.ts';
import { render, type Template } from './template.ts';
import { evidenceOf, type VariableName, type Variables } from './variables.ts';

export interface Rule {
  id: string;
  /** Null if the rule is for every job. */
  pattern: Pattern['kind'] | null;
  severity: Severity;
  lets: [name: string, expression: Expression][];
  when: Expression;
  forSeconds: number;
  say: Template;
  action: { knob: string; value: Expression } | null;
  /** The variables that it reads, which become its finding's evidence. */
  reads: VariableName[];
  tests: RuleTest[];
}

export interface Diagnosis {
  summary: string;
  evidence: Evidence[];
  proposal: Finding['proposal'];
}

/** What a rule makes of one moment. */
export function evaluateRule(rule: Rule, variables: Variables): Diagnosis | 'quiet' | 'no-data' {
  const bindings = bind(variables);
  for (const [name, expression] of rule.lets) {
    const value = expression.evaluate(bindings);
    if (value !== undefined) bindings[name] = value;
  }
  const holds = rule.when.evaluate(bindings);
  if (holds === undefined) return 'no-data';
  if (!holds) return 'quiet';
  const value = rule.action?.value.evaluate(bindings);
  return {
    summary: render(rule.say, bindings),
    evidence: evidenceOf(rule.reads, variables),
    proposal: rule.action && typeof value === 'number' ? { knob: rule.action.knob, value: Math.round(value) } : null,
  };
}
