import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { messageOf } from '../refusal.ts';
import * as schemas from './index.ts';

const { parse, newLinkSchema, newTokenSchema, newProfileSchema, tuneSchema } = schemas;

function refusalOf(schema: z.ZodType, input: unknown): string {
  try {
    parse(schema, input, 'It');
    return '';
  } catch (error) {
    return messageOf(error);
  }
}

test.each([
  [newLinkSchema, { name: '' }, ' at "name": This is empty. Fill it in'],
  [newLinkSchema, {}, ' at "name": This is missing. Give text'],
  [newLinkSchema, { name: 'x'.repeat(201) }, ' at "name": Give at most 200 characters'],
  [newLinkSchema, { name: 'a', hide: true }, ': There is no key "hide"'],
  [newTokenSchema, { name: 'a', role: 'boss' }, ' at "role": Use one of: operator, viewer, agent, runner, peer'],
  [newProfileSchema, { pid: 0 }, ' at "pid": Give more than 0'],
  [newProfileSchema, { pid: 1.5 }, ' at "pid": Give a whole number'],
  [tuneSchema, { knob: 'a', value: null }, ' at "value": Give a number, or for affinity a CPU list such as "0-3"'],
])('refusal %# says what to do', (schema, input, cause) => {
  expect(refusalOf(schema, input)).toBe(`It is not valid${cause}.`);
});

test('no field of any schema is refused in the library’s words', () => {
  const fields = Object.values(schemas).flatMap((schema) =>
    schema instanceof z.ZodObject ? [schema, ...Object.values<z.ZodType>(schema.shape)] : [],
  );
  const values = [
    ...fc.sample(fc.jsonValue({ maxDepth: 2 }), { seed: 1, numRuns: 30 }),
    '',
    'x'.repeat(9999),
    -1,
    1e99,
  ];
  const refusals = fields.flatMap((field) => values.map((value) => refusalOf(field, value))).filter(Boolean);
  expect(refusals.length).toBeGreaterThan(1000);
  expect(refusals.filter((text) => /Invalid |Too (big|small)|Unrecognized|expected |undefined/.test(text))).toEqual([]);
});
