// Checking rules' texts here, with no server. Each fault is a line that editors and CI can follow: FILE:LINE:COLUMN.
import { checkRule, ruleJsonSchema } from '@scansion/analysis/rules';
import { locateServer } from '@scansion/client/endpoint';
import { RULES_DIRECTORY } from '@scansion/client/installation';
import { print, printJson, tell } from '@scansion/client/terminal';
import { formatCount, type RuleCheck } from '@scansion/protocol';
import { getRules, getRuleTexts, type RuleText, readRuleFiles } from './files.ts';

type Checked = RuleCheck & { name: string };

/** Two files of one id are a problem of the second, since a server could hold only one. */
export function checkAll(texts: RuleText[]): Checked[] {
  const owners = new Map<string | null, string>();
  return texts.map(({ name, text }) => {
    const checked = { name, ...checkRule(text) };
    const owner = owners.get(checked.id);
    if (owner === undefined) owners.set(checked.id, name);
    else if (checked.id !== null) {
      const line =
        Math.max(
          0,
          text.split(/\r\n?|\n/).findIndex((one) => /^\uFEFF?id\s*:/i.test(one)),
        ) + 1;
      const message = `${owner} is also the rule ${checked.id}. Give this one another id.`;
      checked.problems.push({ message, line, column: 1, endLine: line, endColumn: 3 });
    }
    return checked;
  });
}

export const problemsOf = ({ name, problems }: Checked) =>
  problems.map(({ line, column, message }) => `${name}:${line}:${column}: ${message}`);

export function faultsOf(checked: Checked): string[] {
  const failures = checked.tests.flatMap(({ name, line, column, fault }) =>
    fault === null ? [] : `${checked.name}:${line}:${column}: "${name}" fails: ${fault}.`,
  );
  return [...problemsOf(checked), ...failures];
}

const notesOf = (checked: Checked) => [
  ...faultsOf(checked),
  ...(checked.warnings ?? []).map(
    ({ line, column, message }) => `${checked.name}:${line}:${column}: warning: ${message}`,
  ),
];

export function tallyOf(all: Checked[]): string {
  const invalid = all.filter(({ problems }) => problems.length > 0).length;
  const tests = all.flatMap((one) => one.tests);
  const failed = tests.filter(({ fault }) => fault !== null).length;
  const ofRules = `${formatCount(all.length, 'rule')} checked${invalid > 0 ? `, ${invalid} with mistakes` : ''}.`;
  const ofTests = `${formatCount(tests.length - failed, 'test')} passed${failed > 0 ? `, and ${failed} failed` : ''}.`;
  return tests.length > 0 ? `${ofRules} ${ofTests}` : ofRules;
}

function report(all: Checked[], linesOf: (one: Checked) => string[], { json }: { json?: boolean }): void {
  if (json) printJson(all);
  else print(...all.flatMap(linesOf), tallyOf(all));
  if (all.some((one) => faultsOf(one).length > 0)) process.exitCode = 1;
}

export function checkRules(paths: string[], options: { json?: boolean }): void {
  report(checkAll(readRuleFiles(paths)), notesOf, options);
}

function outcomesOf(checked: Checked): string[] {
  const lines = checked.tests.map(({ name, fault }) => `  ${fault === null ? 'ok    ' : 'FAILED'}  ${name}`);
  const isUntested = checked.id !== null && lines.length === 0;
  return [checked.id ?? checked.name, ...(isUntested ? ['  no tests'] : lines), ...notesOf(checked), ''];
}

async function rulesInForce(): Promise<RuleText[]> {
  if (locateServer()) return getRuleTexts(await getRules());
  tell('No server is running, so these are the built-in rules, without any that were saved.');
  return readRuleFiles([RULES_DIRECTORY]);
}

export async function testRules(paths: string[], options: { json?: boolean }): Promise<void> {
  report(checkAll(paths.length > 0 ? readRuleFiles(paths) : await rulesInForce()), outcomesOf, options);
}

export const printSchema = () => printJson(ruleJsonSchema());
