// The shape of a rule file.
import { LIMITS } from '@scansion/protocol';
import { metricSchema, patternSchema } from '@scansion/protocol/schemas';
import * as z from 'zod';
import { suggest } from './suggest.ts';
import { VARIABLE_NAMES, VARIABLES } from './variables.ts';

const MAX_LETS = 32;
const SECONDS_IN = { ms: 0.001, s: 1, m: 60, h: 3600 };
const DURATION = /^(\d{1,6}(?:\.\d+)?) ?(ms|s|m|h)$/;
const DURATION_HELP = 'Write a time with its unit, such as 500ms, 2s or 1m';

function mapping<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape, {
    error: (issue) => {
      if (issue.code !== 'unrecognized_keys') return issue.input === undefined ? undefined : 'Write "key: value" pairs';
      return `There is no such key. ${suggest(issue.keys[0] ?? '', Object.keys(shape))}`;
    },
  });
}

const text = z.string().min(1).max(LIMITS.textLength);

// YAML reads `value: 4` as a number and `when: true` as a boolean; both are expressions too.
const expression = z.preprocess((value) => (/^(number|boolean)$/.test(typeof value) ? String(value) : value), text);

const duration = z
  .string(DURATION_HELP)
  .regex(DURATION, DURATION_HELP)
  .transform((written) => {
    const [, amount, unit] = DURATION.exec(written) ?? [];
    return Number(amount) * SECONDS_IN[unit as keyof typeof SECONDS_IN];
  });

const VALUE_SCHEMAS = { number: z.number(), boolean: z.boolean(), string: text };

const given = Object.fromEntries(VARIABLE_NAMES.map((name) => [name, VALUE_SCHEMAS[VARIABLES[name].type].optional()]));

const knob = text.refine(
  (name) => metricSchema.safeParse(name.replace(/\{[^{}]*\}/g, 'x')).success,
  'Use letters, digits, ".", "_" and "-", or a value in braces',
);

const testSchema = mapping({
  name: text.optional(),
  given: mapping(given),
  expect: z.union(
    [z.enum(['fires', 'quiet', 'no-data']), z.record(metricSchema, z.union([z.number(), text]))],
    'Write fires, quiet, no-data, or a setting such as { workers: 8 }',
  ),
  say: text.optional(),
});
export type RuleTest = z.infer<typeof testSchema>;

const id = z
  .string()
  .regex(/^[a-z][a-z0-9-]{0,63}$/, 'Use up to 64 small letters, digits and "-", starting with a letter');

export const ruleSchema = mapping({
  id,
  finding: id.optional(),
  explains: z.preprocess((ids) => [ids].flat(), z.array(id)).default([]),
  pattern: z.preprocess((kinds) => [kinds].flat(), z.array(patternSchema.shape.kind).min(1)).optional(),
  focus: text.optional(),
  severity: z.enum(['info', 'warning', 'critical']).default('warning'),
  let: z
    .record(z.string().regex(/^[a-z][A-Za-z0-9]{0,63}$/), expression, {
      error: (issue) => (issue.code === 'invalid_key' ? 'Use letters and digits, a small letter first' : undefined),
    })
    .refine((lets) => Object.keys(lets).length <= MAX_LETS, `A rule has at most ${MAX_LETS} of these`)
    .default({}),
  when: expression,
  for: duration.default(0),
  say: text,
  cost: expression.optional(),
  action: mapping({ knob, value: expression }).optional(),
  tests: z.array(testSchema).default([]),
});
