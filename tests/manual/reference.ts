// The parts of the manual that are written from the code. Each stands in its page between two marks.
import { readFileSync } from 'node:fs';
import { METRICS } from '@scansion/protocol';
import type { Command } from 'commander';
import { makeProgram } from '../../apps/cli/src/program.ts';
import { keysOf } from '../../packages/analysis/src/rules/describe.ts';
import { describeLanguage, ruleJsonSchema } from '../../packages/analysis/src/rules/index.ts';
import { CONSTANTS, OPEN_GROUPS, VARIABLES } from '../../packages/pool/src/match/variables.ts';

const code = (text: string) => `\`${text}\``;

const table = (headings: string[], rows: string[][]) =>
  [headings, headings.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |\n`).join('');

const namesTable = (heading: string, rows: { name: string; unit?: string | null; type?: string; meaning: string }[]) =>
  table(
    [heading, 'Unit', 'Meaning'],
    rows.map(({ name, unit, type, meaning }) => [code(name), unit ?? type ?? '', meaning]),
  );

/** Every command that `--help` shows below this one, in that help's own words. */
function describeCommands(parent: Command): string[] {
  const help = parent.createHelp();
  const shown = help.visibleCommands(parent).filter((command) => command.name() !== 'help');
  return shown.flatMap((command) => {
    if (command.commands.length > 0) return describeCommands(command);
    const usage = help.commandUsage(command).replace(/^scansion | \[options\]/g, '');
    const options = help.visibleOptions(command).filter(({ long }) => long !== '--help');
    const lines = [
      ...help.visibleArguments(command).map((each) => `${code(each.name())}: ${help.argumentDescription(each)}`),
      ...options.map((each) => `${code(each.flags)}: ${help.optionDescription(each)}`),
    ];
    return `- **${code(usage)}**: ${command.description()}\n${lines.map((line) => `  - ${line}\n`).join('')}`;
  });
}

function hostVariables(): string {
  const groups = Object.entries(OPEN_GROUPS).map(([group, info]) => ({ ...info, name: `${group}.NAME` }));
  const rows = [...Object.entries(VARIABLES).map(([name, info]) => ({ ...info, name })), ...groups];
  return `${namesTable('Variable', rows)}\nThe constants are ${Object.keys(CONSTANTS).map(code).join(', ')}.\n`;
}

const { variables, functions } = describeLanguage();
const strategy = readFileSync(new URL('../../examples/rules/checkpoint-interval.yaml', import.meta.url), 'utf8');

/** By page, and then by the name in the mark. */
export const GENERATED: Record<string, Record<string, string>> = {
  'reference.md': {
    commands: describeCommands(makeProgram('0')).join(''),
    metrics: namesTable(
      'Metric',
      Object.entries(METRICS).map(([name, info]) => ({ ...info, name })),
    ),
    keys: table(
      ['Key', 'Default', 'Meaning'],
      keysOf(ruleJsonSchema()).map(({ path, schema, isRequired }) => [
        code(path),
        isRequired ? 'required' : schema.default === undefined ? '' : code(String(schema.default)),
        schema.description ?? '',
      ]),
    ),
    functions: table(
      ['Function', 'Gives'],
      functions.map(({ usage, meaning }) => [code(usage), meaning]),
    ),
    variables: namesTable(
      'Variable',
      variables.filter(({ name }) => !/^metric\.\w/.test(name)),
    ),
    hosts: hostVariables(),
  },
  'rules.md': { strategy: `\`\`\`yaml\n${strategy.replace(/^# yaml-language-server.*\n/, '')}\`\`\`\n` },
};
