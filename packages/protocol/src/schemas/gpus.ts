// What is known of one card: by the starter of a job that has it, and by the agent that offers it.
import * as z from 'zod';
import { GPU_CLASSES, THROTTLES } from '../gpus.ts';
import { LIMITS } from '../limits.ts';
import { amount } from './fields.ts';

const shortText = z.string().max(LIMITS.nameLength);
const throttle = z.enum(THROTTLES).nullable();

const cardSchema = z.object({
  uuid: z.string().regex(/^[\w/-]{1,96}$/),
  index: z.int().nonnegative(),
  model: shortText,
  memoryBytes: amount.nullable(),
});

export const gpuCardSchema = cardSchema.extend({
  isInstance: z.boolean().describe('Whether it is a part of a card, under MIG.'),
  limitWatts: amount.nullable(),
  seconds: z.record(z.enum(GPU_CLASSES), amount),
  peakMemoryBytes: amount.nullable().describe("The job's own."),
  joules: amount,
  meteredSeconds: amount.describe("The time in which its power was known to be the job's."),
  throttledSeconds: amount,
  throttle: throttle.describe('What last slowed it.'),
  latest: z
    .object({ busy: amount.nullable(), memoryBytes: amount.nullable(), watts: amount.nullable(), throttle })
    .nullable()
    .describe("The job's part in the latest sample. Null once it has let go of the card."),
});
export type GpuCard = z.infer<typeof gpuCardSchema>;

export const offeredCardSchema = cardSchema.extend({
  busy: amount.nullable().describe('Smoothed.'),
  usedBytes: amount.nullable(),
  watts: amount.nullable(),
  isInUse: z
    .boolean()
    .describe('Whether anything uses it, or it cannot be read. If no pool job has it, its owner does.'),
});
export type OfferedCard = z.infer<typeof offeredCardSchema>;
