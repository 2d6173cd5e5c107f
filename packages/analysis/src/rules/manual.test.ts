// Keeps docs/rules.md true. `npx vitest run manual -u` writes its generated parts afresh.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import * as z from 'zod';
import { keysOf } from './describe.ts';
import { EXAMPLE } from './example.fixture.ts';
import { checkRule, describeLanguage, ruleJsonSchema } from './index.ts';

const pathOf = (name: string) => fileURLToPath(new URL(`../../../../${name}`, import.meta.url));
const MANUAL = readFileSync(pathOf('docs/rules.md'), 'utf8');
const STRATEGY = readFileSync(pathOf('examples/rules/checkpoint-interval.yaml'), 'utf8');
const { variables, functions, templates } = describeLanguage();

const table = (headings: string[], rows: string[][]) =>
  [headings, headings.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |\n`).join('');

test('the generated parts of the manual are current', async () => {
  const keys = keysOf(ruleJsonSchema()).map(({ path, schema, isRequired }) => [
    `\`${path}\``,
    isRequired ? 'required' : schema.default === undefined ? '' : `\`${schema.default}\``,
    schema.description ?? '',
  ]);
  const named = variables.filter(({ name }) => !/^metric\.\w/.test(name));
  const parts: Record<string, string> = {
    keys: table(['Key', 'Default', 'Meaning'], keys),
    functions: table(
      ['Function', 'Gives'],
      functions.map(({ usage, meaning }) => [`\`${usage}\``, meaning]),
    ),
    variables: table(
      ['Variable', 'Unit', 'Meaning'],
      named.map(({ name, unit, type, meaning }) => [`\`${name}\``, unit ?? type, meaning]),
    ),
    strategy: `\`\`\`yaml\n${STRATEGY.replace(/^# yaml-language-server.*\n/, '')}\`\`\`\n`,
  };
  const marked = /(<!-- generated: (\w+) -->\n).*?(<!-- end -->)/gs;
  expect([...MANUAL.matchAll(marked)].map((match) => match[2])).toEqual(Object.keys(parts));
  const current = MANUAL.replace(marked, (_, start, name, end) => `${start}\n${parts[name]}\n${end}`);
  await expect(current).toMatchFileSnapshot(pathOf('docs/rules.md'));
});

test('the rules in the manual are valid, and pass their tests', () => {
  const rules = [...MANUAL.matchAll(/```yaml\n(.*?)```/gs)]
    .map(([, text = '']) => text)
    .filter((text) => /^id:/m.test(text));
  expect(rules).toEqual([EXAMPLE, expect.stringContaining('minimise:')]);
  for (const text of rules) expect(new Set(checkRule(text).tests.map(({ fault }) => fault))).toEqual(new Set([null]));
});

test('the JSON Schema takes valid rules, and refuses a wrong key, choice or variable', () => {
  const schema = z.fromJSONSchema(ruleJsonSchema());
  const takes = (text: string) => schema.safeParse(parse(text)).success;
  const valid = [EXAMPLE, STRATEGY, `${EXAMPLE}job: 2024\nlabels: { gpu: true }`, ...templates.map(({ text }) => text)];
  expect(valid.filter((text) => !takes(text))).toEqual([]);
  const wrong = [`${EXAMPLE}wehn: 1`, `${EXAMPLE}mode: on`, EXAMPLE.replace('farm.workers:', 'workers:')];
  expect(wrong.filter(takes)).toEqual([]);
});
