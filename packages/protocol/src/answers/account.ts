// What became of the core-seconds that a job was given.
import * as z from 'zod';
import { CORE_CLASSES } from '../account.ts';
import { maybe, named, number, text } from './fields.ts';
import { evidence } from './findings.ts';

const coreClass = z.enum(CORE_CLASSES);

export const account = named(
  'Account',
  z.object({
    coreSeconds: number.describe('The usable cores times the time. It is 0 for a run that has no account.'),
    shares: z.record(coreClass, number).describe('They add up to 1.'),
  }),
);
export type Account = z.infer<typeof account>;

export const accountEvidence = z.array(evidence).describe('The means of the metrics that the account rests on.');

/** A stretch of the run with one busiest program, and one kind of use of its cores. */
export const step = z.object({
  name: text.describe('Its script or program.'),
  program: text,
  fromSeconds: number,
  toSeconds: number,
  account,
  peakMemoryBytes: maybe,
});
export type Step = z.infer<typeof step>;
