// What a program that knows its own pattern reports. docs/tdp.md is the reference.
import * as z from 'zod';
import { LIMITS } from '../limits.ts';
import { amount } from './fields.ts';

const lane = z.int().min(0).lt(LIMITS.lanes);

/** `finished` is 0 if the task goes on in the lane's next span. Brief tasks share a span, with idle time between. */
export type TaskSpan = [lane: number, fromSeconds: number, toSeconds: number, finished: number, busySeconds: number];
export const spansSchema = z.array(z.tuple([lane, amount, amount, amount, amount])).max(LIMITS.spansPerFrame);

/**
 * The attribute `work.farm`, or `work.stage.NAME` for a pipeline's stage. Its counters run from the start of the work
 * and never fall, so the monitor can take any two reports and find the rates between them.
 */
export const workSchema = z.object({
  /** Differs for each new run of a skeleton in the job, whose counters start again. */
  run: z.string().max(80),
  /** The reporter's own monotonic clock. */
  atSeconds: amount,
  /** Workers that may hold a task now. */
  workers: z.int().nonnegative(),
  /** The time that workers have held tasks, with that of tasks still under way. */
  busySeconds: amount,
  /** Items, however they were chunked. */
  started: amount,
  finished: amount,
  /** Over finished items: the sum of their times in a worker, and of the squares of those times. */
  taskSeconds: amount,
  taskSquares: amount,
  /** Chunks that have come back. */
  messages: amount.optional(),
  /** The time that workers held chunks but ran no task: the cost of the messages. It is part of `busySeconds`. */
  messageSeconds: amount.optional(),
  /** The time that the master spent handing out work and taking in results. */
  masterSeconds: amount.optional(),
  /** The time that free workers could not go on because the next stage, or the reader of the results, was full. */
  blockedSeconds: amount.optional(),
  bytes: amount.optional(),
  /** Items waiting for a worker now. */
  queued: amount.optional(),
  /** All the items, where that is known. */
  total: amount.optional(),
  /** What each worker did since the last report, on the reporter's clock. */
  spans: spansSchema.optional(),
  /** Set in the last report. */
  done: z.boolean().optional(),
});
export type Work = z.infer<typeof workSchema>;
