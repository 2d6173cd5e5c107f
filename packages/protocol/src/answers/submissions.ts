// A submitted job: what was asked for, and where it was placed and why.

import * as z from 'zod';
import { FILTERS } from '../choices.ts';
import { hostFactsSchema } from '../schemas/agents.ts';
import { flag, instant, maybe, named, number, resources, text, texts } from './fields.ts';
import { evidence } from './findings.ts';
import { needs } from './needs.ts';
import { domainChoice } from './peers.ts';
import { slurmOptions, slurmRun } from './slurm.ts';

const filter = z.enum(FILTERS);

export const jobSpec = z
  .object({
    name: text,
    command: texts,
    cores: maybe,
    memoryBytes: maybe,
    require: texts.describe('In CEL.'),
    rank: text.nullable(),
    benchmark: text.nullable().describe('The application benchmark that stands for this job.'),
    labels: z.record(text, text),
    directory: text.nullable().describe('A whole path, or one from ~, the home of the user who runs it.'),
    auto: flag,
    tools: z.array(texts).optional().describe('The argument list of each tool to start beside it.'),
    env: z.record(text, text).optional().describe("Set in the job's environment. Secrets are masked."),
    knobs: z.record(text, number).optional().describe("Each knob's first value."),
    send: texts.optional().describe('Files and folders that go with it.'),
    fetch: texts.optional().describe('Those that come back when it has ended.'),
    gpus: number.optional().describe('For each node.'),
    nodes: number.optional(),
    tasks: number.optional().describe('Its cores are then for each task, and its memory for each node.'),
    slurm: slurmOptions.optional(),
  })
  .describe('The job as it was asked for. Null is what the user left out.');
export type JobSpec = z.infer<typeof jobSpec>;

/** What a job is matched with, and where each figure came from. Memory that is left to a batch system's default is 0. */
export const allocation = resources.extend({
  coresFrom: z.enum(['request', 'model', 'default']),
  memoryFrom: z.enum(['request', 'model', 'default', 'retry']),
});
export type Allocation = z.infer<typeof allocation>;

const matchedHost = z.object({
  name: text,
  eligible: flag,
  reasons: texts.describe('One sentence for each of the failures, with its numbers.'),
  failures: z.array(z.object({ filter, never: flag.describe('True if no waiting would help.') })),
  score: maybe.describe('Higher is better. Null unless it is eligible and its rank has a value.'),
  parts: z.array(evidence),
  basis: z.enum(['past-runs', 'application', 'micro', 'none']).describe('What the default rank judged its speed by.'),
  expectedSeconds: maybe,
});
export type MatchedHost = z.infer<typeof matchedHost>;

/** A batch system's side of a match, ready to be shown. */
const batchRun = z.object({
  title: text,
  jobId: text.nullable(),
  request: texts.describe('What it was asked for, a line each.'),
  facts: z.array(z.object({ name: text, text })),
  analysis: text.optional().describe('Its own account of why the job waits.'),
});
export type BatchRun = z.infer<typeof batchRun>;

export const match = named(
  'Match',
  z.object({
    chosen: text.nullable(),
    outcome: z
      .enum(['placed', 'waiting', 'never'])
      .describe('It is never if no host of the pool as it is could run it.'),
    reserved: resources
      .optional()
      .describe('What the chosen host sets aside. It is less than the allocation where an estimate shrinks to fit.'),
    summary: text.describe('Why the winner beat the runner-up, or why the job waits.'),
    hosts: z.array(matchedHost).describe('Eligible hosts first, the best first.'),
    funnel: z.array(z.object({ filter, left: number })).describe('How many hosts are left after each filter.'),
    at: instant,
    batch: batchRun.optional().describe('For a job that goes through a batch system, which has the last word.'),
    domains: domainChoice
      .optional()
      .describe("For a job that may leave. The rest is then the chosen domain's own match."),
    slurm: slurmRun
      .optional()
      .describe('For a job that goes through Slurm. The rest then ranks its nodes, and chosen is where it ran.'),
  }),
);
export type Match = z.infer<typeof match>;

export const attempt = z.object({
  host: text.describe('Empty until its batch system has chosen one.'),
  allocation,
  enforced: hostFactsSchema.shape.enforces.describe('Which of the two the kernel held it to.'),
  at: instant,
  fromSeconds: maybe.describe("Where it begins on the job's time axis. Null until its starter reports."),
  diedOfMemory: flag,
  wasEvicted: flag.optional().describe('Its batch system stopped it, to start it again.'),
});
export type Attempt = z.infer<typeof attempt>;

const jobFiles = z.object({
  directory: text.nullable().describe("The submitter's, under which fetched files land."),
  sentBytes: number,
  fetched: z
    .object({
      state: z.enum(['landed', 'kept', 'failed']).describe('Kept ones wait on the server for "scansion fetch".'),
      bytes: number,
      missing: texts.describe('The paths at which the job left nothing.'),
      problem: text.nullable(),
    })
    .nullable()
    .describe('Null until it has ended, and if nothing was to come back.'),
});
export type JobFiles = z.infer<typeof jobFiles>;

export const submission = z.object({
  spec: jobSpec,
  submittedAt: instant,
  allocation: allocation.describe('For the attempt under way, or the next.'),
  predicted: needs.nullable().describe("What the job's model said when it was submitted."),
  warnings: texts.describe('Requests that are far from the model.'),
  attempts: z.array(attempt).describe('Oldest first.'),
  files: jobFiles.optional().describe('For a job that takes files along, or runs in a scratch folder.'),
});
export type Submission = z.infer<typeof submission>;

export const submitted = named(
  'Submitted',
  submission.extend({ id: text.nullable().describe('Null for a dry run.'), match }),
);
export type Submitted = z.infer<typeof submitted>;
