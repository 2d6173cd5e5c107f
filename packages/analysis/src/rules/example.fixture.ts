// For tests only.
import { parseRule } from './parse-rule.ts';
import { evaluateRule } from './rule.ts';
import type { Variables } from './variables.ts';

export const EXAMPLE = `id: too-few-workers
pattern: farm
let:
  target: model.bestWorkers
when: farm.busyShare > 0.9 && model.gainAtBest > 1.15 && target > farm.workers
for: 2s
say: "Every worker is taken, and {host.idleCores} cores are idle."
action: { knob: workers, value: target }
tests:
  - given: { farm.busyShare: 1, farm.workers: 2, model.bestWorkers: 8, model.gainAtBest: 3.6, host.idleCores: 6 }
    expect: { workers: 8 }
`;

/** A rule that always fires, with these keys over its own. */
export const ruleWith = (keys: object) =>
  parseRule(JSON.stringify({ id: 'r', when: true, say: 'Yes.', ...keys }), 'r.yaml');

export const run = (keys: object, variables: Variables) => evaluateRule(ruleWith(keys), variables);
