// A job. Times ending in `Seconds` count from its start.

import * as z from 'zod';
import { JOB_STATES, KNOB_OBSTACLES } from '../choices.ts';
import { profileSchema } from '../schemas/profiles.ts';
import { rankRowSchema } from '../schemas/ranks.ts';
import { eventSchema, patternSchema, statusSchema } from '../schemas/status.ts';
import { account, accountEvidence, step } from './account.ts';
import { flag, instant, maybe, named, number, text, texts } from './fields.ts';
import { finding, redacted, search, severity, timeSpent } from './findings.ts';
import { gpuAccount } from './gpus.ts';
import { rerun } from './reruns.ts';
import { slurmUse } from './slurm.ts';
import { match, submission } from './submissions.ts';
import { action, model, recommendation } from './tuning.ts';

const status = statusSchema.shape;
const onHost = { host: text.optional().describe('In a job with several starters.') };
/** In a job with several starters, a row names its host. */
export type OnHost<Row> = Row & { host?: string };

const jobSummary = named(
  'JobSummary',
  z.object({
    id: text,
    name: text,
    command: texts,
    labels: z.record(text, text),
    user: text,
    host: text,
    state: z.enum(JOB_STATES),
    paused: flag,
    stopped: flag.optional().describe('True while a signal or a debugger keeps it from running. A pause is not that.'),
    exitCode: maybe.describe('After a signal, 128 plus its number.'),
    pattern: patternSchema.shape.kind,
    startedAt: instant,
    sweep: text.optional().describe('In a list, the id of the sweep whose runs this row stands for.'),
    headline: z
      .object({
        text,
        tone: z.enum([...severity.options, 'good']),
        redactedText: redacted,
        finding: finding.pick({ id: true, focus: true }).optional().describe('The finding that it quotes.'),
      })
      .describe('The one sentence about this job.'),
    totals: z.object({
      wallSeconds: number,
      cpuSeconds: number,
      isCpuLowerBound: flag
        .optional()
        .describe("True if a parent discarded its children's counters, so that cpuSeconds is a lower bound."),
      peakMemoryBytes: maybe,
    }),
  }),
);
export type JobSummary = z.infer<typeof jobSummary>;

export const jobPage = named('JobPage', z.object({ jobs: z.array(jobSummary), total: number }));
export type JobPage = z.infer<typeof jobPage>;

/** Why a job has no `workers` knob, and what to do about it. */
const missingKnob = z.object({
  reason: z.enum([...KNOB_OBSTACLES, 'no-farm', 'ranks', 'pipeline', 'not-offered']),
  text,
});
export type MissingKnob = z.infer<typeof missingKnob>;

const workersSeen = z.object({
  missingKnob: missingKnob.nullable().describe('Null if it has a workers knob, or had one.'),
  taskCount: status.taskCount.nullable().describe('Null if it has had no farm.'),
  extraWorkersBytes: number.describe('The part of its peak memory that is owed to workers added while it ran.'),
});
export type WorkersSeen = z.infer<typeof workersSeen>;

/** One of the commands that a launcher started together. */
const task = z.object({ index: number, host: text, exitCode: maybe.describe('Null until it has ended.') });
export type Task = z.infer<typeof task>;

/** The POP metrics. Above 0.8 is acceptable. */
const efficiency = z.object({ loadBalance: number, communicationEfficiency: number, parallelEfficiency: number });
export type Efficiency = z.infer<typeof efficiency>;

const playback = z.object({
  atSeconds: number,
  listsAtSeconds: maybe.describe('Set if processes, programs and ranks, being long, are of this earlier time.'),
  isExact: flag.describe('False if another release recorded it, whose rules and models may have concluded otherwise.'),
});

export const job = named(
  'Job',
  jobSummary.extend({
    ...workersSeen.shape,
    directory: text,
    hosts: texts.describe('All that it has run on.'),
    tasks: z.array(task).describe('Empty unless each task has a starter, as under "srun scansion run".'),
    slurm: slurmUse
      .nullable()
      .describe('The Slurm allocation that it ran in, what it used, and what to ask for next time.'),
    connected: flag.describe("False while a running job's starter is out of touch."),
    capturesOutput: flag,
    attached: flag.describe('Whether it already ran when it was first watched. Cancelling it only ends the watching.'),
    patternProgram: text.nullable(),
    stages: texts.describe("A pipeline's stages, in order. Empty for other patterns."),
    auto: flag.describe('Whether the tuner applies its own recommendations. Its actions are by "auto".'),
    model: model.nullable(),
    findings: z
      .array(finding)
      .describe(
        'Every one of the run: those that hold first, then faults before information, and the costliest first. Once it has ended, the first is what cost the run most.',
      ),
    search,
    account,
    accountEvidence,
    gpu: gpuAccount.nullable().describe('Null for a job that has had no GPU.'),
    steps: z.array(step),
    longestTasks: z.array(status.longestTasks.element).describe('Of its farms, the longest first.'),
    timeSpent,
    ranks: z.array(rankRowSchema.extend(onHost)).describe('Empty unless the pattern is spmd.'),
    efficiency: efficiency
      .nullable()
      .describe('Over the run. Null unless the MPI probe measures all of two or more ranks.'),
    profiles: z.array(profileSchema).describe('The latest, oldest first.'),
    recommendation: recommendation.nullable(),
    advice: text.nullable().describe('What to do next time, where a finding has no knob to turn.'),
    knobs: z.array(named('Knob', status.knobs.element)),
    actions: z.array(action),
    undoable: maybe.describe('The action that Undo would reverse.'),
    processes: z.array(status.processes.element.extend({ ...onHost, command: text })),
    programs: z.array(status.programs.element),
    unavailable: texts,
    events: z.array(eventSchema.extend({ text, atSeconds: number })),
    match: match.nullable().describe("Null unless it was submitted. A queued job's is its latest try."),
    submission: submission.nullable(),
    outOfMemory: flag.describe('Whether the kernel killed it for lack of memory.'),
    foldedSeconds: maybe.describe('For an old run that was downsampled, the width of the buckets that are left.'),
    reruns: z
      .array(rerun)
      .optional()
      .describe('The latest reruns of this run and of its other runs, the newest first.'),
    playback: playback.optional().describe('Only on a job as it was at an earlier moment.'),
  }),
);
export type Job = z.infer<typeof job>;

export const removal = z.object({
  removed: z.array(z.object({ id: text, name: text })),
  skipped: z.array(
    z.object({
      job: text.describe('As it was asked for.'),
      reason: z.enum(['not-found', 'active']).describe('An active job has not ended.'),
    }),
  ),
  isErased: flag.describe(
    "False while the store's file may still hold their text. The server goes on until it does not.",
  ),
});
export type Removal = z.infer<typeof removal>;
