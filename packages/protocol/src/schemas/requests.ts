// What people and programs ask of the server.

import * as z from 'zod';
import { JOB_STATES } from '../choices.ts';
import { LIMITS } from '../limits.ts';
import { focusSchema, nameSchema, textSchema } from './fields.ts';
import { offerTermsSchema } from './peers.ts';
import { loadQuerySchema } from './submissions.ts';

const roleSchema = z.enum(['operator', 'viewer', 'agent', 'runner', 'peer']);
export type Role = z.infer<typeof roleSchema>;

export const newTokenSchema = z.strictObject({
  name: nameSchema,
  role: roleSchema,
  offer: offerTermsSchema.optional(),
});
export const newLinkSchema = z.strictObject({ name: nameSchema, hidesCommands: z.boolean().default(false) });
export const signInSchema = z.strictObject({ token: textSchema });

export const jobQuerySchema = z.object({
  search: z.string().max(LIMITS.nameLength).default(''),
  state: z.enum(JOB_STATES).optional(),
  page: z.coerce.number().int().min(1).max(1e6).default(1),
});
/** The server sets `namesOnly` for a reader who must not learn what commands hold, and `owner` for a peer. */
export type JobQuery = z.infer<typeof jobQuerySchema> & { namesOnly?: boolean; owner?: string | undefined };

const momentSchema = z.coerce.number().min(0).max(1e9).optional();

export const chartQuerySchema = z.object({
  /** By default the whole job and its pattern. */
  focus: focusSchema.optional(),
  fromSeconds: momentSchema,
  toSeconds: momentSchema,
});
export type ChartQuery = z.infer<typeof chartQuerySchema>;

/** Asks for a job as it was at a moment of its run. */
export const momentQuerySchema = z.object({ atSeconds: momentSchema });

/** With `fromChar`, asks for the part of a job's output that starts there, and not for its end. */
export const outputQuerySchema = momentQuerySchema.extend({ fromChar: z.coerce.number().int().min(0).optional() });

export const lanesQuerySchema = chartQuerySchema.omit({ focus: true }).extend(momentQuerySchema.shape);
export type LanesQuery = z.infer<typeof lanesQuerySchema>;

export const tuneSchema = z.strictObject({
  knob: nameSchema,
  value: z.union([z.number(), textSchema], 'Give a number, or for affinity a CPU list such as "0-3"'),
  /** The id of the recommendation that this applies. */
  recommendation: nameSchema.optional(),
  why: textSchema.optional(),
});
export type TuneRequest = z.infer<typeof tuneSchema>;

export const newProfileSchema = z.strictObject({
  pid: z.int().positive().optional(),
  seconds: z.number().min(1).max(LIMITS.profileSeconds).default(3),
});

export const autoSchema = z.strictObject({ on: z.boolean() });

export const topicSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('stage') }),
  z.object({ kind: z.literal('host') }),
  z.object({ kind: z.literal('hosts') }),
  z.object({ kind: z.literal('matches') }),
  z.object({ kind: z.literal('overview') }),
  loadQuerySchema.extend({ kind: z.literal('load') }),
  jobQuerySchema.extend({ kind: z.literal('jobs') }),
  momentQuerySchema.extend({ kind: z.literal('job'), job: nameSchema }),
  momentQuerySchema.extend({ kind: z.literal('output'), job: nameSchema }),
  chartQuerySchema.extend({ kind: z.literal('chart'), job: nameSchema }),
  lanesQuerySchema.extend({ kind: z.literal('lanes'), job: nameSchema }),
]);
export type Topic = z.infer<typeof topicSchema>;

export const gateQuerySchema = z.object({
  /** The share by which the run may be slower. */
  slower: z.coerce.number().min(0).max(100),
  /** By default, the earlier runs of its name. */
  against: nameSchema.optional(),
});

export const rerunQuerySchema = z.object({ fix: z.stringbool().default(false) });
export const rerunSchema = z.strictObject({ fix: z.boolean().default(false) });
