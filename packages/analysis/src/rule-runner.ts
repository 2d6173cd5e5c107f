// Runs the rules that apply to one starter's job, and keeps the state of each.

import type { Pattern } from '@scansion/protocol';
import type { JobModel } from './patterns/job-model.ts';
import type { Policy } from './policy.ts';
import { spanOf } from './rule-span.ts';
import { evaluateRule, outOfScope, type Rule } from './rules/index.ts';
import type { JobScope } from './rules/job-scope.ts';
import { advance, type RuleState } from './rules/rule-state.ts';
import { valuesOnDemand } from './rules/values.ts';

interface Selection {
  of: readonly Rule[];
  pattern: Pattern['kind'];
  rules: Rule[];
  byId: Map<string, Rule>;
}

export class RuleRunner {
  readonly #policy: Policy;
  readonly #scope: () => JobScope;
  #selection: Selection | undefined;

  constructor(policy: Policy, scope: () => JobScope) {
    this.#policy = policy;
    this.#scope = scope;
  }

  get rules(): readonly Rule[] {
    return this.#selected.rules;
  }

  /** The rule that this state belongs to, unless it has since been edited or switched off. */
  ruleOf({ id, stamp }: RuleState): Rule | undefined {
    const rule = this.#selected.byId.get(id);
    return rule?.stamp === stamp ? rule : undefined;
  }

  /** The states after this moment, in the rules' order. */
  run(before: readonly RuleState[], moment: JobModel, atSeconds: number): RuleState[] {
    const { rules } = this.#selected;
    const variables = valuesOnDemand(moment);
    const previous = new Map<string, RuleState>();
    for (const state of before) previous.set(state.id, state);
    const after: RuleState[] = [];
    for (const rule of rules) {
      const result = evaluateRule(rule, variables);
      const [earlier, diagnosis] = [previous.get(rule.id), typeof result === 'string' ? null : result];
      const next = advance(rule, earlier, diagnosis, atSeconds);
      if (next) after.push(diagnosis ? { ...next, span: spanOf(rule, earlier, next, variables) } : next);
    }
    return after;
  }

  get #selected(): Selection {
    const all = this.#policy.rules;
    const scope = this.#scope();
    if (this.#selection?.of === all && this.#selection.pattern === scope.pattern) return this.#selection;
    const rules = all.filter((rule) => rule.mode !== 'off' && !rule.fix && outOfScope(rule, scope) === null);
    const byId = new Map(rules.map((rule) => [rule.id, rule]));
    this.#selection = {
      of: all,
      pattern: scope.pattern,
      rules,
      byId,
    };
    return this.#selection;
  }
}
