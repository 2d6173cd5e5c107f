// The fields that answers are sure to have. A route's handler must return a type that fits its schema, so a field
// that is renamed, removed or widened in the protocol fails to compile here. An answer may hold more.
import { FILTERS, HOST_STATES, JOB_STATES, TIME_USES, VERDICTS } from '@scansion/protocol';
import {
  benchmarkReportSchema,
  hostFactsSchema,
  loadReportSchema,
  newTokenSchema,
  patternSchema,
  statusSchema,
} from '@scansion/protocol/schemas';
import * as z from 'zod';
import { STATUS } from './errors.ts';

/** The schemas that get a name of their own in the OpenAPI document. */
export const NAMED = z.registry<{ id: string }>();
const named = <Shape extends z.ZodRawShape>(id: string, shape: Shape) => {
  const schema = z.object(shape);
  NAMED.add(schema, { id });
  return schema;
};

const [text, number, flag] = [z.string(), z.number(), z.boolean()];
const maybe = number.nullable();
const instant = number.describe("Milliseconds since 1970, by the server's clock.");
const gain = maybe.describe('A ratio of throughput: 2 is twice as fast.');
const knobValue = z.union([number, text]).describe('A whole number, or for affinity a CPU list.');
const resources = { cores: number, memoryBytes: number };

export const errorAnswer = named('Error', {
  error: z.object({ code: z.enum(Object.keys(STATUS)), message: text.describe('Names the cause and the fix.') }),
});
export const doneAnswer = named('Done', { ok: z.literal(true) });
export const identityAnswer = named('Identity', { name: text, role: newTokenSchema.shape.role });

const finding = named('Finding', {
  id: text,
  focus: text.describe('The path of the part of the job that it is about.'),
  severity: z.enum(['info', 'warning', 'critical']),
  summary: text.describe('Of a whole span: the one that holds, or else the longest.'),
  latestSummary: text.optional().describe('Of the last few seconds, while it holds.'),
  lostSeconds: number,
  spans: z.array(
    z.object({ fromSeconds: number, toSeconds: maybe.describe('Null while it holds.'), summary: text.optional() }),
  ),
});

export const actionAnswer = named('Action', {
  id: number,
  knob: text,
  from: knobValue,
  to: knobValue,
  who: text,
  why: text,
  atSeconds: number,
  predictedGain: gain,
  measuredGain: gain,
  interval: z.tuple([number, number]).nullable().describe('The 95% confidence interval of the measured gain.'),
  verdict: z.enum(VERDICTS),
});

const match = named('Match', {
  chosen: text.nullable(),
  outcome: z.enum(['placed', 'waiting', 'never']),
  summary: text,
  hosts: z.array(z.object({ name: text, eligible: flag, reasons: z.array(text), score: maybe })),
  funnel: z.array(z.object({ filter: z.enum(FILTERS), left: number })),
  slurm: z
    .object({
      jobId: text.nullable(),
      partition: text.nullable(),
      flags: z.array(text),
      state: text.nullable(),
      reason: text.nullable(),
      node: text.nullable(),
    })
    .optional()
    .describe('For a job that was submitted through Slurm.'),
});

const jobSummary = named('JobSummary', {
  id: text,
  name: text,
  command: z.array(text),
  labels: z.record(text, text),
  user: text,
  host: text,
  state: z.enum(JOB_STATES),
  paused: flag,
  stopped: flag.optional().describe('True while a signal or a debugger keeps it from running.'),
  exitCode: maybe.describe('After a signal, 128 plus its number.'),
  pattern: patternSchema.shape.kind,
  startedAt: instant,
  headline: z.object({ text, tone: z.enum([...finding.shape.severity.options, 'good']) }),
  totals: z.object({
    wallSeconds: number,
    cpuSeconds: number,
    isCpuLowerBound: flag
      .optional()
      .describe("True if a parent discarded its children's counters, so that cpuSeconds is a lower bound."),
    peakMemoryBytes: maybe,
  }),
});

export const jobPageAnswer = named('JobPage', { jobs: z.array(jobSummary), total: number });

export const jobAnswer = named('Job', {
  ...jobSummary.shape,
  directory: text,
  connected: flag.describe("False while a running job's starter is out of touch."),
  hosts: z.array(text),
  slurm: z
    .object({
      id: text.describe('As squeue writes it.'),
      cluster: text,
      family: text.nullable().describe('For a task of an array: what the ids of all its tasks start with.'),
      nodes: z.array(
        z.object({ name: text, cpus: number, memoryBytes: maybe, usedCores: number, peakMemoryBytes: maybe }),
      ),
      limitSeconds: maybe,
      usedSeconds: number,
      next: z.object({ memoryBytes: number, cpusPerTask: number, seconds: number, flags: text }).nullable(),
    })
    .nullable()
    .describe('The Slurm allocation that it ran in, what it used, and what to ask for next time.'),
  auto: flag,
  findings: z.array(finding).describe('Every one that held during the run.'),
  timeSpent: z
    .object({
      running: number,
      waiting: number,
      io: number,
      sync: number,
      idle: number,
      unmeasured: z
        .array(z.enum(TIME_USES))
        .optional()
        .describe('The uses that the kernel does not tell of. Their time is in idle.'),
    })
    .describe('In thread-seconds.'),
  recommendation: z.object({ id: text, knob: text, from: knobValue, to: knobValue, predictedGain: gain }).nullable(),
  advice: text.nullable(),
  knobs: z.array(named('Knob', { name: text, value: knobValue, requested: knobValue, min: maybe, max: maybe })),
  actions: z.array(actionAnswer),
  programs: z.array(statusSchema.shape.programs.element),
  match: match.nullable().describe("Null unless it was submitted. A queued job's is its latest try."),
});

export const submittedAnswer = named('Submitted', {
  id: text.nullable().describe('Null for a dry run.'),
  allocation: z.object(resources),
  warnings: z.array(text),
  match,
});

export const chartAnswer = named('Chart', {
  bucketSeconds: number,
  series: z.array(
    z.object({
      metric: text,
      focus: text,
      buckets: z.array(z.tuple([number, number, number, number]).describe('atSeconds, min, mean and max.')),
      weights: z
        .array(z.tuple([number, number]))
        .optional()
        .describe('atSeconds and weight of each bucket that counts for more or less than 1 in a mean.'),
    }),
  ),
});

export const hostAnswer = named('Host', {
  ...hostFactsSchema.shape,
  state: z.enum(HOST_STATES),
  lastHeardAt: instant,
  draining: flag,
  load: loadReportSchema.shape.load,
  jobs: z.array(z.object({ id: text, name: text, ...resources })),
  benchmarks: benchmarkReportSchema,
});

const slurmNode = named('SlurmNode', {
  name: text,
  state: z.enum(['idle', 'mixed', 'allocated', 'down']),
  slurmState: text,
  draining: flag,
  partitions: z.array(text),
  ...resources,
  allocated: z.object(resources),
  load: z.object({ cpu: maybe }),
  benchmarks: benchmarkReportSchema,
});

export const hostListAnswer = named('HostList', {
  hosts: z.array(hostAnswer),
  slurm: z.object({ nodes: z.array(slurmNode), problem: text.nullable() }).nullable(),
});

const prediction = { expected: number, low: number, high: number };
const reserved = z.object({ ...prediction, reserve: number }).nullable();
const needs = named('Needs', {
  level: z.enum(['same-command', 'same-program', 'same-name']),
  runCount: number,
  memoryBytes: reserved,
  cores: reserved,
  seconds: z.object(prediction).nullable(),
  settings: z.array(z.object({ knob: text, value: knobValue, gain: number, job: text })),
});

export const needsAnswer = named('JobNeeds', {
  predicted: needs.nullable().describe('From the runs before this one.'),
  next: needs.nullable().describe('For the next run.'),
  requested: z.object({ cores: maybe, memoryBytes: maybe }),
  used: z.object({ cores: number, peakMemoryBytes: maybe, seconds: number }).nullable(),
  warnings: z.array(text),
});
