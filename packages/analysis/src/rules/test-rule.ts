import { evaluateRule, type Rule } from './rule.ts';
import type { RuleTest } from './schema.ts';
import { missingOf } from './view-rule.ts';

const showSettings = (settings: [string, number | string][]) =>
  settings.map(([knob, value]) => `${knob}: ${value}`).join(', ');

/** Null for a test that passes. */
export function faultOf(rule: Rule, { given, expect, say }: RuleTest): string | null {
  const result = evaluateRule(rule, given);
  const wanted = typeof expect === 'string' ? expect : showSettings(Object.entries(expect));
  const mismatch = (got: string) => {
    const missing = missingOf(rule, given);
    return `expected ${wanted}, but got ${got}${missing.length > 0 ? ` (not given: ${missing.join(', ')})` : ''}`;
  };
  if (typeof result === 'string') return result === wanted ? null : mismatch(result);
  const got = result.proposal ? showSettings([[result.proposal.knob, result.proposal.value]]) : 'fires';
  if (wanted !== 'fires' && wanted !== got) return mismatch(got);
  return say === undefined || say === result.summary ? null : `expected "${say}", but it said "${result.summary}"`;
}

/** One sentence for each of the rule's tests that fails. */
export function testRule(rule: Rule): string[] {
  return rule.tests.flatMap((test, index) => {
    const fault = faultOf(rule, test);
    return fault ? [`${rule.id}, test ${index + 1}${test.name ? ` (${test.name})` : ''}: ${fault}.`] : [];
  });
}
