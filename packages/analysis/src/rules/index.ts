// The rule language: text in, and rules, their mistakes and what they make of a moment out.
export { describeLanguage, ruleJsonSchema } from './describe.ts';
export { withMode, withTest } from './edit-rule.ts';
export { outOfScope } from './job-scope.ts';
export { checkRule, parseRule, parseStoredRule } from './parse-rule.ts';
export { type Diagnosis, evaluateRule, type Rule } from './rule.ts';
export { testRule } from './test-rule.ts';
export type { Variables } from './variables.ts';
export { missingOf, viewRule } from './view-rule.ts';
