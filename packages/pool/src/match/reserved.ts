// A reserved host is kept from the jobs that do not ask for it, by a requirement that they are given.
import { RESERVED_LABEL } from '@scansion/protocol';
import { compileRequirement, partsOf } from './expressions.ts';

const VARIABLE = `labels.${RESERVED_LABEL}`;
export const NOT_RESERVED = `!has(${VARIABLE})`;

/** Few parts hold the word, so few are compiled here. */
const readsLabel = (part: string) =>
  part.includes(RESERVED_LABEL) && compileRequirement(part).variables.some(({ name }) => name === VARIABLE);

/** All that a host must meet for a job with these requirements. */
export function conditionsOf(requirements: string[]): string[] {
  const parts = partsOf(requirements);
  return parts.some(readsLabel) ? parts : [NOT_RESERVED, ...parts];
}
