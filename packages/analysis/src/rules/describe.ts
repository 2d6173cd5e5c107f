// The language as data, for the workbench, for other editors and for the manual.

import type { RuleLanguage } from '@scansion/protocol';
import * as z from 'zod';
import { FIX_VARIABLES } from '../fixes/variables.ts';
import type { VariableInfo } from './catalogue.ts';
import { FIRST_DRAFTS } from './first-drafts.ts';
import { FUNCTIONS } from './operations.ts';
import { RULE_CATALOGUE } from './rule-catalogue.ts';
import { ruleSchema } from './schema.ts';
import { BEST_VARIABLES, METRIC_VARIABLES, OPEN_GROUPS, VARIABLES } from './variables.ts';

type JsonSchema = z.core.JSONSchema.JSONSchema;

const asSchema = (schema: unknown) => (typeof schema === 'object' && schema ? (schema as JsonSchema) : {});
const choicesOf = (schema: JsonSchema): JsonSchema[] => [schema, ...(schema.anyOf ?? []).flatMap(choicesOf)];

/** Each key at any depth. The keys of a list's items follow the list's own, as in `tests.given`. */
export function keysOf(schema: JsonSchema, prefix = ''): { path: string; schema: JsonSchema; isRequired: boolean }[] {
  const holders = choicesOf(schema).flatMap((choice) => [choice, asSchema(choice.items)]);
  return holders.flatMap(({ properties = {}, required = [] }) =>
    Object.entries(properties).flatMap(([key, inner]) => [
      { path: prefix + key, schema: asSchema(inner), isRequired: required.includes(key) },
      ...(key === 'given' ? [] : keysOf(asSchema(inner), `${prefix}${key}.`)),
    ]),
  );
}

export function ruleJsonSchema(): JsonSchema {
  const schema: JsonSchema = z.toJSONSchema(ruleSchema, { io: 'input', target: 'draft-7' });
  const at = (path: string) => keysOf(schema).find((key) => key.path === path)?.schema ?? {};
  const entry = ({ type, meaning }: VariableInfo) => ({ type, description: meaning });
  Object.assign(at('tests.given'), {
    properties: Object.fromEntries(
      Object.entries({ ...FIX_VARIABLES, ...RULE_CATALOGUE.variables }).map(([name, one]) => [name, entry(one)]),
    ),
    patternProperties: Object.fromEntries(
      Object.entries(OPEN_GROUPS).map(([name, one]) => [`^${name}\\.`, entry(one)]),
    ),
    additionalProperties: false,
  });
  // Names and labels are read as they were typed, but an editor's YAML sees `2024` and `true` as what they look like.
  const typed = { anyOf: (['string', 'number', 'boolean'] as const).map((type) => ({ type })) };
  Object.assign(at('labels'), { additionalProperties: typed });
  Object.assign(at('job'), { anyOf: [typed, { type: 'array', items: typed, minItems: 1 }] });
  return { title: 'A Scansion rule', ...schema };
}

export function describeLanguage(): RuleLanguage {
  const ofFixes = Object.fromEntries(
    Object.entries(FIX_VARIABLES)
      .filter(([name]) => !(name in VARIABLES))
      .map(([name, info]) => [
        name,
        { ...info, meaning: `In a fix: ${info.meaning[0]?.toLowerCase()}${info.meaning.slice(1)}` },
      ]),
  );
  const groups = Object.entries(OPEN_GROUPS).map(([group, info]): [string, VariableInfo] => [`${group}.*`, info]);
  const variables = [
    ...Object.entries({ ...VARIABLES, ...BEST_VARIABLES, ...ofFixes }),
    ...groups,
    ...Object.entries(METRIC_VARIABLES),
  ];
  return {
    variables: variables.map(([name, { type, unit, meaning }]) => ({ name, type, unit: unit ?? null, meaning })),
    functions: Object.entries(FUNCTIONS)
      .map(([name, { usage, meaning }]) => ({ name, usage, meaning }))
      .sort((a, b) => a.name.localeCompare(b.name)),
    keys: keysOf(ruleJsonSchema()).map(({ path, schema }) => ({
      path,
      meaning: schema.description ?? '',
      values: choicesOf(schema).flatMap((choice) => (choice.enum ?? []).map(String)),
    })),
    templates: FIRST_DRAFTS,
  };
}
