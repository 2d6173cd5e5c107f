import * as z from 'zod';
import { LIMITS } from '../limits.ts';
import { amount, textSchema } from './fields.ts';

const callSchema = z.object({
  name: z.string().max(60),
  kind: z.enum(['pointToPoint', 'wait', 'collective']),
  count: amount,
  seconds: amount,
  bytes: amount,
});

/** One MPI process. Its figures run from the end of `MPI_Init` to now, or to `MPI_Finalize`. */
export const rankRowSchema = z.object({
  rank: z.int().nonnegative(),
  /** How many ranks the program has in all. Only the probe knows. */
  worldSize: z.int().positive().optional(),
  pid: z.int(),
  program: z.string().max(LIMITS.nameLength),
  /** A CPU list. Empty if unknown. */
  cpus: textSchema,
  elapsedSeconds: amount,
  /** The calls that it has made, the longest first. Null where the probe is not loaded. */
  calls: z.array(callSchema).max(LIMITS.callsPerRank).nullable(),
});
export type RankRow = z.infer<typeof rankRowSchema>;
