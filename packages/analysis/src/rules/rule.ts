import type { Evidence, Finding, Pattern, RuleMode, Severity } from '@scansion/protocol';
import type { Expression } from './cel.ts';
import type { Term } from './cel-terms.ts';
import type { Memo } from './memo.ts';
import { gainAt, type Solution } from './own-model.ts';
import type { RuleTest } from './schema.ts';
import { render, renderName, type Template } from './template.ts';
import type { Variables } from './variables.ts';

/** What a fix changes in a rerun. With none of it, the change is a person's to make. */
export interface FixBody {
  findings: string[];
  env: [name: Template, value: Template][];
  options: [name: Template, value: Template][];
  programs: string[] | undefined;
  remove: string[];
  add: Template[];
  use: Template | undefined;
  flags: Template[];
  gain: Expression | null;
}

/** What a rule's expressions compile to. */
export interface RuleBody {
  memo: Memo;
  /** In the order that they were written, then what `minimise` finds. */
  lets: [name: string, term: Term][];
  solve: ((variables: Variables) => Solution | undefined) | null;
  when: Expression;
  say: Template;
  /** Gives the part of the pattern that the finding is about. */
  focus: Expression | null;
  /** Gives the share of the job's time that the finding costs. */
  cost: Expression | null;
  action: { knob: Template; value: Expression; gain: Expression | null } | null;
  fix: FixBody | null;
  /** The variables that it reads. If the knob of `minimise` holds an expression, that knob's are not among them. */
  reads: string[];
  /** Whether it needs the variables of a knob that is known only at each moment. */
  readsAnyKnob: boolean;
  /** Those that are numbers, which become its finding's evidence. */
  evidence: Omit<Evidence, 'value'>[];
}

export interface Rule extends RuleBody {
  id: string;
  /** The comment at the top of its text, or else its `say`. */
  about: string;
  /** A short hash of its text. */
  stamp: string;
  mode: RuleMode;
  /** The higher wins. */
  priority: number;
  /** The id of its finding, and those of the findings that are symptoms of it. */
  finding: string;
  explains: string[];
  /** Each is null if it leaves no job out. */
  patterns: Pattern['kind'][] | null;
  jobs: string[] | null;
  labels: Record<string, string> | null;
  severity: Severity;
  forSeconds: number;
  cooldownSeconds: number;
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
  /** From the rule's `action.gain`, or else its `minimise`. */
  predictedGain?: number;
}

function evidenceOf(rule: Rule, variables: Variables): Evidence[] {
  const evidence: Evidence[] = [];
  for (const { name, meaning, unit } of rule.evidence) {
    const value = variables[name];
    if (typeof value === 'number' && Number.isFinite(value)) evidence.push({ name, meaning, value, unit });
  }
  return evidence;
}

export function proposalOf({ action }: Rule, variables: Variables): Finding['proposal'] {
  if (!action) return null;
  const value = action.value.evaluate(variables);
  const knob = renderName(action.knob, variables);
  if (knob === undefined || value === undefined || typeof value === 'boolean') return null;
  // Adding 0 turns -0 into 0.
  return { knob, value: typeof value === 'number' ? Math.round(value) + 0 : value };
}

function gainOf({ action, solve }: Rule, proposal: Finding['proposal'], variables: Variables) {
  if (action && !proposal) return undefined;
  if (action?.gain) return action.gain.evaluate(variables);
  const solution = solve?.(variables);
  if (!solution || !proposal) return solution?.gain;
  const { knob, value } = proposal;
  if (knob !== solution.knob || typeof value !== 'number') return undefined;
  return value === solution.value ? solution.gain : gainAt(solution, value);
}

/** What a rule makes of one moment. The variables are neither copied nor changed. */
export function evaluateRule(rule: Rule, variables: Variables): Diagnosis | 'quiet' | 'no-data' {
  rule.memo.begin();
  const holds = rule.when.evaluate(variables);
  if (holds === undefined) return 'no-data';
  if (!holds) return 'quiet';
  const proposal = proposalOf(rule, variables);
  const diagnosis: Diagnosis = {
    summary: render(rule.say, variables),
    evidence: evidenceOf(rule, variables),
    proposal,
  };
  const part = rule.focus?.evaluate(variables);
  if (typeof part === 'string') diagnosis.part = part;
  const cost = rule.cost?.evaluate(variables);
  if (typeof cost === 'number') diagnosis.cost = Math.min(1, Math.max(0, cost));
  const gain = gainOf(rule, proposal, variables);
  if (typeof gain === 'number' && gain > 0) diagnosis.predictedGain = gain;
  return diagnosis;
}
