// The kinds of value that many messages hold.
import * as z from 'zod';
import { LIMITS } from '../limits.ts';

export const amount = z.number().nonnegative();
/** Of a job, a starter or an agent. */
export const idSchema = z.string().regex(/^[\w.-]{1,80}$/);
export const pathSchema = z.string().max(LIMITS.pathLength);
export const nameSchema = z.string().min(1).max(LIMITS.nameLength);
export const textSchema = z.string().max(LIMITS.textLength);
export const labelsSchema = z
  .record(nameSchema, z.string().max(LIMITS.nameLength))
  .refine((labels) => Object.keys(labels).length <= LIMITS.labels, `Give at most ${LIMITS.labels} labels`);
export const METRIC_NAME = /^[A-Za-z][\w.-]{0,99}$/;
export const metricSchema = z.string().regex(METRIC_NAME, 'Use letters, digits, ".", "_" and "-"');
export const focusSchema = z.string().startsWith('/').max(LIMITS.nameLength);
