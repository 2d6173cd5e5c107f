// The uplink from a starter to the server.
import * as z from 'zod';
import { LIMITS } from '../limits.ts';
import { METRICS } from '../metrics.ts';
import { explainIssue } from './explain.ts';
import {
  focusSchema,
  idSchema,
  labelsSchema,
  METRIC_NAME,
  metricSchema,
  nameSchema,
  pathSchema,
  textSchema,
} from './fields.ts';
import { callTreeSchema, type Probe, type ProfileRequest } from './profiles.ts';
import { demandSchema, slurmShareSchema } from './slurm-share.ts';
import { eventSchema, type Knob, statusSchema } from './status.ts';
import { spansSchema } from './work.ts';

const secondsSchema = z.number().min(0).max(1e9);

/** Of the files that a command names. The fingerprint changes when they do. */
export const inputsSchema = z.object({ bytes: z.number().nonnegative(), fingerprint: z.string().max(80) });
export type Inputs = z.infer<typeof inputsSchema>;

export const jobIdentitySchema = z.object({
  job: idSchema,
  starter: idSchema,
  name: nameSchema,
  command: z
    .array(z.string().max(LIMITS.commandLength))
    .min(1)
    .max(LIMITS.commandLength)
    .refine(
      (words) => words.join('').length <= LIMITS.requestBytes,
      `Send at most ${LIMITS.requestBytes} characters of it`,
    ),
  labels: labelsSchema,
  directory: pathSchema,
  user: nameSchema,
  host: nameSchema,
  /** The starter's own. A server on the same machine can see by it whether a silent starter is stopped, or gone. */
  process: z.object({ pid: z.int().positive(), startTicks: z.number(), boot: z.string().max(80) }).optional(),
  capturesOutput: z.boolean(),
  /** Whether it was already running, and is only watched. */
  attached: z.boolean().optional(),
  inputs: inputsSchema.optional(),
  /** Set if it is one of several that a launcher started together, as `srun` does. */
  task: z.object({ index: z.int().nonnegative(), count: z.int().positive() }).optional(),
  /** Set if it measures a step that the job itself launched: the id of the starter that runs the job's command. */
  guestOf: idSchema.optional(),
  /** The flags of `run` that change how the job runs, which a rerun repeats. */
  flags: z.array(textSchema).max(200).optional(),
  processor: textSchema.optional(),
  slurm: slurmShareSchema.optional(),
  /** The cores that a batch system has set aside for it, where `slurm` does not say. */
  grantedCores: z.number().positive().optional(),
  /** Set where a batch system may start one order several times: that order's starter, and which start this is. */
  start: z.object({ of: idSchema, number: z.int().nonnegative() }).optional(),
  /** The memory that it was submitted with, whether or not its host enforces that. */
  memoryLimitBytes: z.number().positive().optional(),
  /** Whether the tuner starts switched on. */
  auto: z.boolean().optional(),
  /** By knob, the most that a rule may ask for. */
  max: z
    .record(metricSchema, z.int().nonnegative())
    .refine((max) => Object.keys(max).length <= LIMITS.knobs, `At most ${LIMITS.knobs} knobs may have a maximum`)
    .optional(),
});
export type JobIdentity = z.infer<typeof jobIdentitySchema>;

/** Frames travel as the JSON lines of the spool, so that one bad frame is refused alone. */
const linesSchema = z.array(z.string()).max(LIMITS.framesPerBatch);

export const helloSchema = jobIdentitySchema.extend({
  protocol: z.literal(1, 'This server speaks protocol 1; upgrade it to match the starter'),
  /** The starter's age. The server dates the job by it, so a host's clock may be wrong. */
  nowSeconds: secondsSchema,
  /** False when a spool is delivered for a starter that has gone. */
  live: z.boolean(),
  /** The first batch may come along, so that a brief job costs one commit. */
  lines: linesSchema.optional(),
});
export type Hello = z.infer<typeof helloSchema>;

/** Values by focus, then by metric. */
export type Samples = Record<string, Record<string, number>>;
const explainedSamplesSchema = z
  .record(focusSchema, z.record(metricSchema, z.number()))
  .refine(
    (byFocus) => Object.values(byFocus).flatMap(Object.keys).length <= LIMITS.seriesPerFrame,
    `A frame holds at most ${LIMITS.seriesPerFrame} series`,
  );

const isRecord = (input: unknown): input is Record<string, unknown> =>
  typeof input === 'object' && input !== null && !Array.isArray(input);

const BUILT_IN = new Set(Object.keys(METRICS));
const isMetricName = (name: string) => BUILT_IN.has(name) || METRIC_NAME.test(name);

/** The same test, at a tenth of the cost, for a server that takes hundreds of thousands of samples a second. */
function areSamples(input: unknown): input is Samples {
  if (!isRecord(input)) return false;
  let count = 0;
  for (const focus in input) {
    const values = input[focus];
    if (!focus.startsWith('/') || focus.length > LIMITS.nameLength || !isRecord(values)) return false;
    for (const metric in values) {
      if (++count > LIMITS.seriesPerFrame || !isMetricName(metric) || !Number.isFinite(values[metric])) return false;
    }
  }
  return true;
}

const samplesSchema = z.custom<Samples>().superRefine((input, context) => {
  if (areSamples(input)) return;
  const [issue] = explainedSamplesSchema.safeParse(input, { error: explainIssue }).error?.issues ?? [];
  context.addIssue({ code: 'custom', path: issue?.path ?? [], message: issue?.message ?? 'This cannot be a key' });
});

export const frameSchema = z.object({
  seq: z.int().positive(),
  atSeconds: secondsSchema,
  samples: samplesSchema.optional(),
  spans: spansSchema.optional(),
  callTree: callTreeSchema.optional(),
  status: statusSchema.partial().optional(),
  events: z.array(eventSchema).max(LIMITS.eventsPerFrame).optional(),
  output: z
    .string()
    .max(LIMITS.outputCharsPerFrame + LIMITS.textLength)
    .optional(),
  /** The last frame. An exit code of null with no reason means that the starter died before the job's end was seen. */
  end: z
    .object({
      exitCode: z.int().min(0).max(255).nullable(),
      cancelled: z.boolean(),
      /** Whether the kernel's own count shows that it killed a process of the job for lack of memory. */
      outOfMemory: z.boolean().optional(),
      demand: demandSchema.optional(),
      /** Set if files were to be fetched: their archive has been handed on, unless there is a problem. */
      fetched: z.object({ problem: textSchema.nullable() }).optional(),
      /** Why an attached job has no exit code: the watcher left it running, or only its parent learned the status. */
      reason: z.enum(['detached', 'unseen']).optional(),
    })
    .optional(),
});
export type Frame = z.infer<typeof frameSchema>;

export const batchSchema = z.object({ nowSeconds: secondsSchema, lines: linesSchema });

/** Frames that were kept in files, of starters that have said hello, in the order of their times. */
export const backlogSchema = z.object({
  job: idSchema,
  frames: z.array(z.object({ starter: idSchema, line: z.string() })).max(LIMITS.framesPerBatch),
  /** No more is to come, so a job that has not ended is lost, until more does. */
  isAll: z.boolean().optional(),
});
export type Backlog = z.infer<typeof backlogSchema>;

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

export const centralJoinSchema = z.object({ job: idSchema, starter: idSchema.optional() });
export const centralPutSchema = z.object({
  name: nameSchema,
  /** As JSON. */
  text: z.string().max(LIMITS.tdpLineBytes).refine(isJson, 'Give the value as JSON'),
  /** Whether a value that the server has stays, as when a starter hands back what a restarted server lost. */
  ifAbsent: z.boolean().optional(),
});
export type CentralPut = z.infer<typeof centralPutSchema>;

export type Command =
  /** With a `fallback`, the change is on trial until `keep` names its value. */
  | { kind: 'set'; knob: string; value: Knob['value']; fallback?: Knob['value'] | undefined }
  | { kind: 'keep'; knob: string; value: Knob['value'] }
  | { kind: 'pause' | 'continue' | 'cancel' }
  | { kind: 'probe'; probes: Probe[] }
  | { kind: 'profile'; request: ProfileRequest };
