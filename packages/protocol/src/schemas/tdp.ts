// The requests of the Tool Daemon Protocol. docs/tdp.md is their reference.
import * as z from 'zod';
import { LIMITS } from '../limits.ts';
import { focusSchema, metricSchema, nameSchema } from './fields.ts';
import { eventSchema } from './status.ts';

const pid = z.int().positive();
const op = <Name extends string>(name: Name) => z.object({ op: z.literal(name) });

const sampleSchema = z.object({ metric: metricSchema, focus: focusSchema.optional(), value: z.number() });
export type Sample = z.infer<typeof sampleSchema>;

export const tdpRequestSchema = z.discriminatedUnion('op', [
  op('init').extend({ tool: nameSchema, context: nameSchema.optional() }),
  op('exit'),
  op('ready'),
  op('put').extend({
    name: nameSchema,
    value: z.unknown().refine((value): boolean => value !== undefined, 'Give a value'),
  }),
  op('get').extend({ name: nameSchema, timeoutSeconds: z.number().min(0).max(86_400).optional() }),
  op('subscribe').extend({ name: nameSchema }),
  op('create').extend({ argv: z.array(z.string().regex(/^[^\0]*$/)).min(1), paused: z.boolean().optional() }),
  op('attach').extend({ pid }),
  op('pause').extend({ pid: pid.optional() }),
  op('continue').extend({ pid: pid.optional() }),
  op('sample').extend({ values: z.array(sampleSchema).max(LIMITS.seriesPerFrame) }),
  op('event').extend(eventSchema.shape),
]);
export type TdpRequest = z.infer<typeof tdpRequestSchema>;
