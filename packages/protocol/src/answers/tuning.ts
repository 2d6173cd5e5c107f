// Changes of a job's knobs: what is predicted, advised, done and measured.
import * as z from 'zod';
import { VERDICTS } from '../choices.ts';
import { flag, gain, knobValue, named, number, text } from './fields.ts';

export const recommendation = z.object({
  id: text.describe('The same for everyone who sees this advice, so that applying it twice is one action.'),
  finding: text,
  knob: text,
  from: knobValue,
  to: knobValue,
  predictedGain: gain,
  warning: text.nullable(),
});
export type Recommendation = z.infer<typeof recommendation>;

const unit = z
  .enum(['tasks/s', 'bytes/s', 'cores'])
  .describe('Cores are for a change of affinity in a job that gives no other sign of progress.');

const throughput = z.object({ value: number, unit, fromSeconds: number, toSeconds: number });
export type Throughput = z.infer<typeof throughput>;

const outcome = z.object({
  verdict: z.enum(VERDICTS),
  measuredGain: gain,
  interval: z.tuple([number, number]).nullable().describe('The 95% confidence interval of the measured gain.'),
  before: throughput.nullable(),
  after: throughput.nullable(),
  note: text
    .nullable()
    .describe('What a pending trial waits for, why one was inconclusive, or what limits its measure.'),
});
export type Outcome = z.infer<typeof outcome>;

export const action = named(
  'Action',
  outcome.extend({
    id: number,
    knob: text,
    from: knobValue,
    to: knobValue,
    who: text,
    why: text,
    atSeconds: number,
    predictedGain: gain,
    predictedInterval: z
      .tuple([number, number])
      .optional()
      .describe('Where the model expects the true gain, 19 times in 20.'),
    rule: text.nullable(),
    recommendation: text.nullable(),
    undoes: number.nullable(),
  }),
);
export type Action = z.infer<typeof action>;

const curvePoint = z.object({ value: number, throughput: number });
export type CurvePoint = z.infer<typeof curvePoint>;

const mapping = z.object({
  workers: number,
  stages: z.array(
    z.object({
      name: text,
      replicas: number,
      busyWorkers: number,
      merged: flag.describe("Whether it needs little enough that it can borrow another stage's worker."),
    }),
  ),
});
export type Mapping = z.infer<typeof mapping>;

/** Throughput by a knob's value. */
export const model = z.object({
  knob: text,
  value: number.describe("The knob's value now. The curve has a point for it."),
  curve: z
    .array(curvePoint.extend({ low: number.optional(), high: number.optional() }))
    .describe('`low` and `high` bound the true throughput, 19 times in 20.'),
  measured: z.array(curvePoint),
  unit,
  fastest: number.describe('The least value that comes close to the best throughput.'),
  economical: number.describe('The value that best trades time against workers.'),
  mapping: mapping
    .optional()
    .describe('For a pipeline: how best to spend its budget of workers or, with none, the fastest count.'),
});
export type Model = z.infer<typeof model>;
