// What became of the GPU-seconds that a job was given.
import * as z from 'zod';
import { GPU_CLASSES } from '../gpus.ts';
import { gpuCardSchema } from '../schemas/gpus.ts';
import { flag, maybe, named, number, text } from './fields.ts';

export const gpuAccount = named(
  'GpuAccount',
  z.object({
    gpuSeconds: number.describe('The cards that it was given or had open, times that time.'),
    shares: z.record(z.enum(GPU_CLASSES), number).describe('They add up to 1.'),
    wastedSeconds: number.describe('The idle ones.'),
    energyJoules: maybe,
    isEnergyLowerBound: flag.describe('True if a card was shared or unread for part of the time.'),
    peakMemoryBytes: maybe.describe('On any one card.'),
    cards: z.array(gpuCardSchema.extend({ host: text })),
  }),
);
export type GpuAccount = z.infer<typeof gpuAccount>;
