// A run that repeats another, and what its fix gained.
import * as z from 'zod';
import { flag, maybe, named, text, texts } from './fields.ts';

export const rerun = named(
  'Rerun',
  z.object({
    before: text.describe('The id of the run that was repeated.'),
    after: text,
    rule: text.nullable().describe('Of the fix that it was made with.'),
    predictedGain: maybe,
    gain: maybe.describe('The ratio of their times. Null unless both succeeded.'),
    verdict: z
      .enum(['pending', 'helped', 'no-change', 'hurt', 'inconclusive'])
      .describe('With a gain, it is inconclusive if that is so large that it may have had less to do.'),
    isLossLeft: flag.describe('Whether the finding that the fix was for is still the largest loss.'),
    command: texts.describe('As it ran the second time.'),
  }),
);
export type Rerun = z.infer<typeof rerun>;
