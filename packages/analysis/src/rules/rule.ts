import type { Evidence, Finding, Pattern, Severity } from '@scansion/protocol';
import { bind, type Expression } from './cel.ts';
import type { RuleTest } from './schema.ts';
import { render, type Template } from './template.ts';
import { evidenceOf, type VariableName, type Variables } from './variables.ts';

export interface Rule {
  id: string;
  /** Null if the rule is for every job. */
  patterns: Pattern['kind'][] | null;
  /** Gives the part of the pattern that the finding is about. */
  focus: Expression | null;
  severity: Severity;
  lets: [name: string, expression: Expression][];
  when: Expression;
  forSeconds: number;
  say: Template;
  action: { knob: Template; value: Expression } | null;
  /** The variables that it reads, which become its finding's evidence. */
  reads: VariableName[];
  tests: RuleTest[];
}

export interface Diagnosis {
  summary: string;
  evidence: Evidence[];
  proposal: Finding['proposal'];
  /** From the rule's `focus`. */
  part?: string;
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
  const knob = rule.action && render(rule.action.knob, bindings);
  const part = rule.focus?.evaluate(bindings);
  return {
    ...(typeof part === 'string' && { part }),
    summary: render(rule.say, bindings),
    evidence: evidenceOf(rule.reads, variables),
    proposal: knob && typeof value === 'number' ? { knob, value: Math.round(value) } : null,
  };
}
