import * as z from 'zod';
import { amount, nameSchema } from './fields.ts';

const numberSchema = z.string().regex(/^\d{1,10}$/);

/** Where one starter stands in a Slurm job, and what Slurm gave it. Null is not known, or no limit. */
export const slurmShareSchema = z.object({
  cluster: nameSchema,
  job: numberSchema,
  /** Null outside a step, as in a batch script. */
  step: numberSchema.nullable(),
  array: z.object({ job: numberSchema, task: numberSchema }).nullable(),
  restarts: z.int().nonnegative(),
  partition: nameSchema.nullable(),
  /** Null on a host that is no part of the allocation, as in the shell that `salloc` gives on a login node. */
  node: z
    .object({
      cpus: amount,
      /** The CPUs that are this starter's, and the tasks that they were meant for. */
      ownCpus: amount,
      ownTasks: z.int().positive(),
    })
    .nullable(),
  /** For each node, or for each of its CPUs. */
  memory: z.object({ bytes: amount, isPerCpu: z.boolean() }).nullable(),
  limitSeconds: amount.nullable(),
  /** How long the batch job had run when the starter began. */
  earlierSeconds: amount,
});
export type SlurmShare = z.infer<typeof slurmShareSchema>;

/** What a starter under Slurm adds to its last frame. */
export const demandSchema = z.object({
  /** The fewest that would not have slowed it. */
  cores: z.int().positive(),
  /** The starter's own memory, which Slurm counts too. */
  starterBytes: amount,
});
export type Demand = z.infer<typeof demandSchema>;
