// What people ask of the pool.
import * as z from 'zod';
import { OWN_LAUNCHERS } from '../launchers.ts';
import { LIMITS } from '../limits.ts';
import { amount, nameSchema, pathSchema, textSchema } from './fields.ts';
import { inputsSchema } from './frames.ts';

/** A launcher, a peer, or `any`. */
const onSchema = nameSchema.toLowerCase().default('pool');
export const uploadIdSchema = z.string().regex(/^[\da-f]{32}$/, 'Name an upload with 32 hexadecimal digits');

/**
 * The body of `POST /jobs`. The fields of `job` are a job file's keys, and win over those in `file`. The pool package
 * checks both.
 */
export const submitSchema = z.strictObject({
  job: z.record(z.string(), z.unknown()).default({}),
  file: z.strictObject({ name: nameSchema, text: z.string() }).optional(),
  /** Where the submitter is. The job runs there, unless it names a directory. */
  from: pathSchema.optional(),
  /** Without it, and unless the job runs in `from`, a host that has the job's directory sizes up the files. */
  inputs: inputsSchema.optional(),
  /** What the submitter spent on this, which an agent on its machine must not take for the owner's work. */
  cost: z.strictObject({ bootId: z.string().max(LIMITS.nameLength), cpuSeconds: z.number().min(0).max(60) }).optional(),
  /** The archive of what the job sends. A dry run needs only its size. */
  sent: z.strictObject({ upload: uploadIdSchema.optional(), bytes: amount.max(LIMITS.transferBytes) }).optional(),
  /** Names a file `.scansion-PROOF` in `from`. A server that finds it there, and its own, puts the fetched files there. */
  proof: uploadIdSchema.optional(),
  on: onSchema,
  dryRun: z.boolean().default(false),
});
export type SubmitRequest = z.input<typeof submitSchema>;

export const specSchema = submitSchema.pick({ job: true, file: true });

/** Jobs to run one after the other. */
export const arraySchema = z.strictObject({ jobs: z.array(submitSchema).min(1).max(LIMITS.arrayJobs) });

const bytesSchema = z.coerce.number().int().min(0);
/** Where a part of a file lies in it. */
export const partSchema = z.object({ at: bytesSchema.default(0), of: bytesSchema.default(0) });

export const drainSchema = z.strictObject({ on: z.boolean() });

export const newBenchmarkSchema = z.strictObject({
  /** It must be able to follow `app.` in an expression, or stand in brackets. */
  name: z.string().regex(/^[A-Za-z][\w-]{0,59}$/, 'Use up to 60 letters, digits, "_" and "-", starting with a letter'),
  command: z.array(textSchema).min(1).max(100),
  directory: z.string().startsWith('/').max(LIMITS.pathLength).nullable().default(null),
});
export type Benchmark = z.infer<typeof newBenchmarkSchema>;

/** By default every benchmark, on every host. The name `micro` stands for all the micro benchmarks. */
export const runBenchmarkSchema = z.strictObject({
  name: nameSchema.optional(),
  host: nameSchema.optional(),
  on: z.enum(OWN_LAUNCHERS).default('pool'),
  /** Under a batch system: which nodes, and the cores of each job. */
  partition: nameSchema.optional(),
  cores: z.int().positive().optional(),
});

export const loadQuerySchema = z.object({
  seconds: z.coerce.number().min(30).max(LIMITS.loadHistorySeconds).default(300),
});
export type LoadQuery = z.infer<typeof loadQuerySchema>;
