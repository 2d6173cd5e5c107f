// What two servers say of a job. Each belongs to another owner, so neither takes the other's word unchecked.
import { JOB_STATES, LIMITS } from '@scansion/protocol';
import { allocation, attempt, match } from '@scansion/protocol/api';
import { amount, idSchema, jobIdentitySchema, textSchema, uploadIdSchema } from '@scansion/protocol/schemas';
import * as z from 'zod';

export const forwardedSchema = z.object({
  key: idSchema,
  /** As the keys of a job file. */
  job: z.record(z.string(), z.unknown()),
  /** What its home has learned of its needs. */
  allocation: allocation.extend({ cores: z.int().positive(), memoryBytes: amount }),
  upload: uploadIdSchema.optional(),
});
export type Forwarded = z.infer<typeof forwardedSchema>;

/** It is stored, so a change that old records do not satisfy needs a migration. */
const reportSchema = z.object({
  /** Its id at the peer. */
  id: idSchema,
  /** An end is told only with the last of the frames. */
  state: z.enum(JOB_STATES),
  exitCode: z.int().min(0).max(255).nullable(),
  /** For a job of which its starter has not the last word. */
  headline: z.object({ text: textSchema, tone: z.enum(['info', 'warning', 'critical']) }).nullable(),
  /** The starter of each attempt, and that of the one under way. */
  starters: z.array(idSchema).max(LIMITS.startersPerJob),
  attempts: z.array(attempt).max(LIMITS.startersPerJob),
  current: idSchema.nullable(),
  hasFiles: z.boolean(),
});
export type Report = z.infer<typeof reportSchema>;

const aged = { ageSeconds: amount.max(1e9) };

export const newsSchema = z.object({
  key: idSchema,
  /** Those that have not been introduced on this connection. */
  starters: z.array(z.object({ identity: jobIdentitySchema, ...aged })),
  frames: z.array(z.object({ starter: idSchema, line: z.string() })).max(LIMITS.framesPerBatch),
  /** Those that are in touch with the peer. */
  linked: z.array(z.object({ starter: idSchema, ...aged })).max(LIMITS.startersPerJob),
  report: reportSchema,
  /** Only when it has changed. */
  match: match.omit({ domains: true, slurm: true }).optional(),
});
export type News = z.infer<typeof newsSchema>;

export const commandSchema = z.object({
  key: idSchema,
  starter: idSchema,
  /** The starter checks the rest. */
  command: z.looseObject({ kind: z.enum(['set', 'keep', 'pause', 'continue', 'cancel', 'probe', 'profile']) }),
});
