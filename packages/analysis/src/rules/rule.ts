import type { Evidence, Finding, Pattern, Severity } from '@scansion/protocol';
import { bind, type Expression } from './cel.ts';
import type { RuleTest } from './schema.ts';
import { render, type Template } from './template.ts';
import { evidenceOf, type VariableName, type Variables } from './variables.ts';

export interface Rule {
  id: string;
  /** The id of its finding, and those of the findings that are symptoms of it. */
  finding: string;
  explains: string[];
  /** Null if the rule is for every job. */
  patterns: Pattern['kind'][] | null;
  /** Gives the part of the pattern that the finding is about. */
  focus: Expression | null;
  severity: Severity;
  lets: [name: string, expression: Expression][];
  when: Expression;
  forSeconds: number;
  say: Template;
  /** Gives the share of the job's time that the finding costs. */
  cost: Expression | null;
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
  /** From the rule's `cost`. */
  cost?: number;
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
  const cost = rule.cost?.evaluate(bindings);
  const setting = typeof value === 'number' ? Math.round(value) : value;
  return {
    ...(typeof cost === 'number' && { cost: Math.min(1, Math.max(0, cost)) }),
    ...(typeof part === 'string' && { part }),
    summary: render(rule.say, bindings),
    evidence: evidenceOf(rule.reads, variables),
    proposal: knob && setting !== undefined && typeof setting !== 'boolean' ? { knob, value: setting } : null,
  };
}
