import * as z from 'zod';
import { named, number, text } from './fields.ts';

const bucket = z.tuple([number, number, number, number]).describe('atSeconds, min, mean and max.');
export type Bucket = z.infer<typeof bucket>;

export const chart = named(
  'Chart',
  z.object({
    bucketSeconds: number,
    sinceSeconds: number.describe('These buckets replace all from this time on. Zero in a whole chart.'),
    series: z.array(
      z.object({
        metric: text,
        focus: text,
        buckets: z.array(bucket),
        weights: z
          .array(z.tuple([number, number]))
          .optional()
          .describe('atSeconds and weight of each bucket that counts for more or less than 1 in a mean.'),
      }),
    ),
  }),
);
export type Chart = z.infer<typeof chart>;
