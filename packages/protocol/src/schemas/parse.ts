import type * as z from 'zod';
import { Refusal } from '../refusal.ts';
import { explainIssue } from './explain.ts';

export { explainIssue };

/** Otherwise a list of a million wrong items gets a million issues, which take seconds and most of a gigabyte. */
const AT_FIRST_FAULT: object = { abortEarly: true, error: explainIssue };

/** Checks input at a boundary. A refusal names the first field that is wrong. */
export function parse<Schema extends z.ZodType>(schema: Schema, input: unknown, what: string): z.output<Schema> {
  const result = schema.safeParse(input, AT_FIRST_FAULT);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const field = issue?.path.length ? ` at "${issue.path.join('.').slice(0, 200)}"` : '';
  throw new Refusal('bad-input', `${what} is not valid${field}: ${issue?.message.slice(0, 300)}.`);
}
