// What earlier runs say that a job will need.
import * as z from 'zod';
import { flag, instant, knobValue, maybe, named, number, text, texts } from './fields.ts';

const prediction = z.object({ expected: number, low: number, high: number });
export type Prediction = z.infer<typeof prediction>;

const reserved = prediction.extend({ reserve: number.describe('What to set aside, with its margin.') });

const pastRun = z.object({
  id: text,
  host: text,
  startedAt: instant,
  seconds: number,
  cores: number,
  peakMemoryBytes: maybe,
  gpuMemoryBytes: number.optional().describe('Its peak on any one card.'),
  inputBytes: maybe,
  isLowerBound: flag.describe('It was killed or cut short, so it would have needed at least this.'),
});
export type PastRun = z.infer<typeof pastRun>;

export const needs = named(
  'Needs',
  z.object({
    level: z
      .enum(['same-command', 'same-program', 'same-name'])
      .describe('How alike the runs are: the same command and inputs, the same program, or only the same name.'),
    runCount: number,
    runs: z.array(pastRun).describe('The newest of them, newest first.'),
    memoryBytes: reserved.nullable(),
    gpuMemoryBytes: prediction.optional().describe('On each card.'),
    cores: reserved.nullable(),
    seconds: prediction.nullable(),
    secondsByHost: z
      .array(z.object({ host: text, seconds: number }))
      .describe('What this job would take on the hosts that have run it.'),
    usesInputSize: flag.describe('Whether input size predicted better than its absence, and was used.'),
    settings: z
      .array(z.object({ knob: text, value: knobValue, gain: number, job: text }))
      .describe('Those that helped.'),
  }),
);
export type Needs = z.infer<typeof needs>;

export const jobNeeds = named(
  'JobNeeds',
  z.object({
    predicted: needs.nullable().describe('From the runs before this one.'),
    next: needs.nullable().describe('For the next run, with this one if it has ended.'),
    requested: z.object({ cores: maybe, memoryBytes: maybe }),
    used: z
      .object({ cores: number, peakMemoryBytes: maybe, gpuMemoryBytes: number.optional(), seconds: number })
      .nullable()
      .describe('So far, if it still runs. Null before it starts.'),
    warnings: texts.describe('Requests that are far from the model.'),
  }),
);
export type JobNeeds = z.infer<typeof jobNeeds>;
