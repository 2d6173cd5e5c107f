// Keeps the rules in docs/rules.md true.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import * as z from 'zod';
import { EXAMPLE } from './example.fixture.ts';
import { checkRule, describeLanguage, ruleJsonSchema } from './index.ts';

const pathOf = (name: string) => fileURLToPath(new URL(`../../../../${name}`, import.meta.url));
const MANUAL = readFileSync(pathOf('docs/rules.md'), 'utf8');
const STRATEGY = readFileSync(pathOf('examples/rules/checkpoint-interval.yaml'), 'utf8');
const { templates } = describeLanguage();

test('the rules in the manual are valid, and pass their tests', () => {
  const rules = [...MANUAL.matchAll(/```yaml\n(.*?)```/gs)]
    .map(([, text = '']) => text)
    .filter((text) => /^id:/m.test(text));
  expect(rules).toEqual([EXAMPLE, expect.stringContaining('fix:'), expect.stringContaining('minimise:')]);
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
