// Each finding's fix: what the first rule that holds of it says to do, and what that should gain.

import { type Finding, type Fix, formatCommand, type Job, stillHolds } from '@scansion/protocol';
import { outOfScope } from '../rules/job-scope.ts';
import { evaluateRule, type FixBody, type Rule } from '../rules/rule.ts';
import { renderName, type Template } from '../rules/template.ts';
import type { Variables } from '../rules/variables.ts';
import { changeCounts, changeProgram, changeSettings, hasSetting } from './command.ts';
import { culpritOf, fixVariablesOf, heldShareOf } from './variables.ts';

export { fixVariablesOf };

/** No loss is taken to be all of a run. */
const MOST_COST = 0.95;

type Change = Pick<Fix, 'env' | 'command' | 'flags' | 'needs'>;

/** Undefined if it cannot be made to this command, or a value has no data. */
function changeOf(fix: FixBody, variables: Variables, finding: Finding, job: Job): Change | undefined {
  let isWhole = true;
  const fill = (template: Template) => {
    const text = renderName(template, variables);
    isWhole &&= text !== undefined;
    return text ?? '';
  };
  const env = Object.fromEntries(fix.env.map(([name, value]) => [fill(name), fill(value)]));
  const [add, flags, use] = [fix.add.map(fill), fix.flags.map(fill), fix.use && fill(fix.use)];
  const programs = fix.programs ?? [culpritOf(finding, job) ?? ''];
  const editsWords = add.length + fix.remove.length > 0 || use !== undefined;
  const counts = Object.fromEntries(fix.options.map(([name, value]) => [fill(name), fill(value)]));
  const words = editsWords ? changeProgram(job.command, { programs, remove: fix.remove, add, use }) : job.command;
  if (!isWhole || !words) return undefined;
  const command = changeCounts(changeSettings(words, env), counts);
  return {
    ...(fix.env.length > 0 && { env }),
    ...(formatCommand(command) !== formatCommand(job.command) && { command }),
    ...(flags.length > 0 && { flags }),
    ...(use && { needs: use }),
  };
}

/** What one rule makes of a finding, whatever the rule's mode. */
export function fixBy(
  rule: Rule,
  finding: Finding,
  job: Job,
  variables = fixVariablesOf(finding, job),
): Fix | undefined {
  const { fix } = rule;
  if (!fix?.findings.includes(finding.id) || outOfScope(rule, job) !== null) return undefined;
  const result = evaluateRule(rule, variables);
  if (typeof result === 'string') return undefined;
  const change: Change = (!job.attached && changeOf(fix, variables, finding, job)) || {};
  const settings = Object.entries(change.env ?? {});
  // The run already had it.
  if (settings.length > 0 && !change.command && settings.every((setting) => hasSetting(job.command, setting)))
    return undefined;
  const stated = fix.gain ? fix.gain.evaluate(variables) : 1 / (1 - Math.min(MOST_COST, finding.cost));
  const held = heldShareOf(finding, job);
  const isLive = variables['finding.isLive'] === true && stillHolds(finding);
  return {
    kind: isLive ? 'knob' : Object.keys(change).length > 0 ? 'rerun' : 'code',
    rule: rule.id,
    summary: result.summary,
    predictedGain: typeof stated === 'number' && stated > 1 ? 1 / (1 - held + held / stated) : null,
    ...change,
  };
}

/** `rules` are in their order of precedence. */
export function withFixes(job: Job, rules: readonly Rule[]): Finding[] {
  const fixes = rules.filter(({ fix, mode }) => fix && mode !== 'off' && mode !== 'shadow');
  const findings = job.findings.map((finding) => {
    const own = fixes.filter(({ fix }) => fix?.findings.includes(finding.id));
    const variables = own.length > 0 ? fixVariablesOf(finding, job) : {};
    const found = own.flatMap((rule) => fixBy(rule, finding, job, variables) ?? []);
    // One that can be tried comes before one that can only be told.
    return { ...finding, fix: found.find(({ kind }) => kind !== 'code') ?? found[0] ?? null };
  });
  // A symptom is cured with its cause.
  return findings.map((finding, at) => ({
    ...finding,
    fix: findings.slice(0, at).find(({ explains }) => explains?.includes(finding.id))?.fix ?? finding.fix,
  }));
}
