import * as z from 'zod';
import { isAppPath } from '../app-path.ts';
import { nameSchema, textSchema } from './fields.ts';

const captionSchema = z.strictObject({
  title: nameSchema.optional(),
  text: textSchema.min(1),
  step: z
    .strictObject({ number: z.int().min(1), count: z.int().max(50) })
    .refine(({ number, count }) => number <= count, 'The number of a step cannot be above the count')
    .optional(),
  /** Shown as "LABEL in N s". It is the presenter who counts. */
  countdown: z.strictObject({ label: nameSchema, seconds: z.int().min(0).max(3600) }).optional(),
});
export type Caption = z.infer<typeof captionSchema>;

export const presenterSchema = z.strictObject({ id: nameSchema });

export const presentSchema = presenterSchema.extend({
  presenter: nameSchema.optional(),
  path: z.string().refine(isAppPath, 'Give a page of the dashboard, such as /hosts, percent-encoded and with no token'),
  caption: captionSchema.optional(),
  job: nameSchema.optional(),
  takeOver: z.boolean().optional(),
});
export type PresentRequest = z.infer<typeof presentSchema>;
