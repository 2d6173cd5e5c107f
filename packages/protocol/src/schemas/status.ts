// What a starter knows about its job. Tools publish these as TDP attributes, and frames carry them to the server.

import * as z from 'zod';
import { KNOB_OBSTACLES } from '../choices.ts';
import { AFFINITY_KNOB } from '../cpu-list.ts';
import { LIMITS } from '../limits.ts';
import { BLOCK_CAUSES } from '../metrics.ts';
import { SAMPLING_OBSTACLES } from '../sampling.ts';
import { amount, metricSchema, nameSchema, textSchema } from './fields.ts';
import { gpuCardSchema } from './gpus.ts';
import { probeSchema, profileSchema } from './profiles.ts';
import { rankRowSchema } from './ranks.ts';

const cpuListSchema = z.string().regex(/^[\d,-]{1,10000}$/);

export const patternSchema = z.object({
  kind: z.enum(['farm', 'pipeline', 'spmd', 'divide-and-conquer', 'none']),
  program: nameSchema,
  /** What to do next time, if there is no knob. `{value}` stands for the setting that a rule asks for. */
  advice: textSchema.optional(),
  /** Why a farm has no `workers` knob. */
  obstacle: z.enum(KNOB_OBSTACLES).optional(),
  /** A pipeline's stages, in order. */
  stages: z
    .array(z.string().regex(/^[\w-]{1,60}$/))
    .max(LIMITS.stages)
    .optional(),
});
export type Pattern = z.infer<typeof patternSchema>;

export const knobSchema = z.object({
  name: metricSchema,
  /** What holds now, and what was last asked for. They differ until the change is made. */
  value: z.int(),
  requested: z.int(),
  min: z.int(),
  max: z.int(),
  /** False once the part of the job that obeyed it has gone. */
  available: z.boolean().default(true),
  /** What a person should know before changing it. */
  warning: textSchema.optional(),
});
export type CountKnob = z.infer<typeof knobSchema>;

/** Only the starter offers it. */
const affinityKnobSchema = knobSchema.extend({
  name: z.literal(AFFINITY_KNOB),
  value: cpuListSchema,
  requested: cpuListSchema,
  min: z.null(),
  max: z.null(),
  /** The CPUs that it may name. */
  allowed: cpuListSchema,
});
export type Knob = CountKnob | z.infer<typeof affinityKnobSchema>;

const processRowSchema = z.object({
  pid: z.int(),
  parentPid: z.int(),
  program: z.string().max(LIMITS.nameLength),
  command: textSchema,
  doing: z.enum(['running', 'waiting', ...BLOCK_CAUSES]),
  cpuCores: amount,
  memoryBytes: amount.nullable(),
  threads: z.int(),
  ageSeconds: amount,
  /** Whether it has series of its own. */
  charted: z.boolean(),
});
export type ProcessRow = z.infer<typeof processRowSchema>;

const programRowSchema = z.object({
  program: z.string().max(LIMITS.nameLength),
  cpuSeconds: amount,
  peakMemoryBytes: amount.nullable(),
});
export type ProgramRow = z.infer<typeof programRowSchema>;

const shortText = z.string().max(LIMITS.nameLength);

/** `name` is its target or argument. Its memory is as last seen, and its last moments count at the CPU rate last seen. */
const taskRowSchema = z.object({
  name: shortText,
  program: shortText,
  slot: z.int().nonnegative(),
  startSeconds: amount,
  seconds: amount,
  cpuSeconds: amount.nullable(),
  peakMemoryBytes: amount.nullable(),
});
export type TaskRow = z.infer<typeof taskRowSchema>;

const threadSchema = z.object({ program: shortText, threadId: z.int() });

/** One thread of a stalled job. `holder` has the lock, or the pipe's other end. */
const stalledWaitSchema = threadSchema.extend({
  on: z.enum(['mutex', 'lock', 'file-lock', 'pipe-read', 'pipe-write', 'child', 'mpi']),
  holder: threadSchema.optional(),
});
export type StalledWait = z.infer<typeof stalledWaitSchema>;

export const statusSchema = z.object({
  paused: z.boolean(),
  pattern: patternSchema,
  knobs: z.array(z.union([knobSchema, affinityKnobSchema])).max(LIMITS.knobs),
  /** By knob on trial, the value that it goes back to if the server or the starter goes away. */
  fallbacks: z
    .record(metricSchema, z.union([z.int(), cpuListSchema]))
    .refine((all) => Object.keys(all).length <= LIMITS.knobs, `At most ${LIMITS.knobs} knobs may be on trial`),
  /** Of the job's farms so far. */
  taskCount: z.object({ tasks: amount, precision: z.enum(['exact', 'about', 'at-least']) }),
  processes: z.array(processRowSchema).max(LIMITS.listedProcesses),
  programs: z.array(programRowSchema).max(LIMITS.listedPrograms + 2),
  totals: z.object({ cpuSeconds: amount, isCpuLowerBound: z.boolean().optional(), peakMemoryBytes: amount.nullable() }),
  /** What runs now: the busiest process, by its script or program, or else the one that the job waits for. */
  leadProcess: z.object({ name: shortText, program: shortText }),
  /** The longest that its farms have finished. */
  longestTasks: z.array(taskRowSchema).max(LIMITS.listedTasks),
  /** The cards that it was given or has opened. */
  gpuCards: z.array(gpuCardSchema).max(LIMITS.gpus),
  /** Who waits on what, as of the latest stall. */
  stalledWaits: z.array(stalledWaitSchema).max(LIMITS.listedWaits),
  /** Why the job's code is not sampled, if it is not. */
  samplingObstacle: z.enum(SAMPLING_OBSTACLES).nullable(),
  ranks: z.array(rankRowSchema).max(LIMITS.ranks),
  /** Those that are switched on. */
  probes: z.array(probeSchema).max(LIMITS.probes),
  /** The latest, oldest first. */
  profiles: z.array(profileSchema).max(LIMITS.listedProfiles),
  /** Why some metrics are missing. */
  unavailable: z.array(textSchema).max(20),
});
export type Status = z.infer<typeof statusSchema>;

export const eventSchema = z.object({ kind: metricSchema, text: textSchema });
export type JobEvent = z.infer<typeof eventSchema>;
