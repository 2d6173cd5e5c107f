// A rule's workings at one moment, for the person who writes it.
import type { RuleView } from '@scansion/protocol';
import { lookUp } from './catalogue.ts';
import { spread } from './minimum.ts';
import { knobVariables } from './own-model.ts';
import { evaluateRule, proposalOf, type Rule } from './rule.ts';
import { catalogueOf } from './rule-catalogue.ts';
import type { Variables } from './variables.ts';

const CURVE_POINTS = 64;

/** The variables whose lack leaves a rule with no data, or a firing rule with no setting to ask for. */
export function missingOf(rule: Rule, variables: Variables): string[] {
  const missing = new Set<string>();
  const watched = new Proxy<Variables>(
    {},
    {
      has: (_, name: string) => variables[name] !== undefined,
      get: (_, name: string) => {
        if (variables[name] === undefined) missing.add(name);
        return variables[name];
      },
    },
  );
  rule.memo.begin();
  const holds = rule.when.evaluate(watched);
  if (holds === undefined) return [...missing];
  if (!holds || !rule.action) return [];
  missing.clear();
  rule.memo.begin();
  return proposalOf(rule, watched) ? [] : [...missing];
}

/** All that a rule reads at this moment, which takes in the knob that its `minimise` names by an expression. */
export function readsAt(rule: Rule, variables: Variables): string[] {
  rule.memo.begin();
  const knob = rule.solve?.(variables)?.knob;
  return [...new Set([...rule.reads, ...(knob === undefined ? [] : knobVariables(knob))])];
}

function curveOf(rule: Rule, variables: Variables): RuleView['curve'] {
  const solution = rule.solve?.(variables);
  if (!solution) return null;
  const { knob, from, to, now, value: best, timeAt } = solution;
  const values = [...new Set([...spread(from, to, CURVE_POINTS), now, best])].sort((a, b) => a - b);
  const points = values.flatMap((value): [number, number][] => {
    const time = timeAt(value);
    return time === undefined ? [] : [[value, time]];
  });
  return { knob, now, best, points };
}

export function viewRule(rule: Rule, variables: Variables): RuleView {
  const result = evaluateRule(rule, variables);
  const diagnosis = typeof result === 'string' ? null : result;
  const read = readsAt(rule, variables).map((name) => ({
    name,
    kind: 'variable' as const,
    value: variables[name] ?? null,
    unit: lookUp(catalogueOf(rule), name)?.unit ?? null,
  }));
  const computed = rule.lets.map(([name, { evaluate, unit }]) => ({
    name,
    kind: 'let' as const,
    value: evaluate(variables) ?? null,
    unit: unit ?? null,
  }));
  return {
    values: [...read, ...computed],
    parts: rule.when.conjuncts().map(({ text, evaluate }) => {
      const holds = evaluate(variables);
      return { text, holds: typeof holds === 'boolean' ? holds : null };
    }),
    outcome: typeof result === 'string' ? result : 'fires',
    summary: diagnosis?.summary ?? null,
    proposal: diagnosis?.proposal ?? null,
    curve: curveOf(rule, variables),
  };
}
