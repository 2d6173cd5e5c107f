// Slurm's side of a job: what was asked of it, what it gave, and what the job used.
import * as z from 'zod';
import { slurmShareSchema } from '../schemas/slurm-share.ts';
import { flag, maybe, number, text, texts } from './fields.ts';

/** What only Slurm understands of a job. The pool ignores it. */
export const slurmOptions = z
  .object({
    partition: text,
    timeSeconds: number,
    account: text,
    qos: text,
    constraint: text,
    reservation: text,
    gres: text,
  })
  .partial();
export type SlurmOptions = z.infer<typeof slurmOptions>;

/** Slurm's side of a match. */
export const slurmRun = z.object({
  jobId: text.nullable(),
  partition: text.nullable().describe("Null for Slurm's default."),
  flags: texts.describe('What sbatch was asked for.'),
  preferred: text.nullable().describe('The best-ranked nodes, as a host list, while the job is offered to them alone.'),
  state: text.nullable().describe("In Slurm's own words. Null until it has been asked."),
  reason: text.nullable().describe('Why it waits, or last waited.'),
  node: text.nullable().describe('Where it really ran.'),
});
export type SlurmRun = z.infer<typeof slurmRun>;

const slurmAdvice = z.object({
  memoryBytes: number.describe('For each node.'),
  cpusPerTask: number,
  seconds: number,
  flags: text.describe('The three as sbatch and srun take them.'),
  note: text.nullable(),
});
export type SlurmAdvice = z.infer<typeof slurmAdvice>;

const slurmNodeUse = z.object({
  name: text,
  cpus: number,
  memoryBytes: maybe,
  usedCores: number.describe('Its mean over the run.'),
  peakMemoryBytes: maybe,
});
export type SlurmNodeUse = z.infer<typeof slurmNodeUse>;

export const slurmUse = slurmShareSchema
  .pick({ cluster: true, job: true, step: true, array: true, restarts: true, partition: true })
  .extend({
    id: text.describe('As squeue and sacct write it: 812, 812.0 or 812_7.'),
    family: text.nullable().describe('For a task of an array: what the ids of all its tasks start with.'),
    nodes: z.array(slurmNodeUse),
    isCpuLowerBound: flag.optional().describe("As in the job's totals. The cores used are then a lower bound too."),
    limitSeconds: maybe,
    usedSeconds: number.describe('Of that limit. It includes what the batch script ran before this.'),
    next: slurmAdvice.nullable().describe('Null until it has ended, and after a run that says nothing of its needs.'),
  });
export type SlurmUse = z.infer<typeof slurmUse>;
