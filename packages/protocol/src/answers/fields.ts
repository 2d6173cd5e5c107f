// The kinds of value that many answers hold.
import * as z from 'zod';

/** The schemas that get a name of their own in the OpenAPI document. */
export const NAMED = z.registry<{ id: string }>();

export function named<Schema extends z.ZodType>(id: string, schema: Schema): Schema {
  NAMED.add(schema, { id });
  return schema;
}

export const text = z.string();
export const texts = z.array(text);
export const number = z.number();
export const flag = z.boolean();
export const maybe = number.nullable();
export const instant = number.describe("Milliseconds since 1970, by the server's clock.");
export const gain = maybe.describe('A ratio of throughput: 2 is twice as fast.');
export const knobValue = z.union([number, text]).describe('A whole number, or for affinity a CPU list.');

export const resources = z.object({
  cores: number,
  memoryBytes: number,
  gpus: number.optional().describe('Absent for none.'),
});
export type Resources = z.infer<typeof resources>;
