// The finer measurements, which are made only on request.
import * as z from 'zod';
import { LIMITS } from '../limits.ts';
import { amount, textSchema } from './fields.ts';

const name = z.string().max(LIMITS.nameLength);

/** `threads` gives a process's threads their own series. `waits` finds the locks and files that they wait on. */
export const probeSchema = z.object({ kind: z.enum(['threads', 'waits']), pid: z.int() });
export type Probe = z.infer<typeof probeSchema>;

export interface ProfileRequest {
  id: string;
  /** By default, the busiest process. */
  pid?: number | undefined;
  seconds: number;
  /** `search`, or the name of a person's token. */
  who: string;
}

/** `place` is a file and line, or a binary's name. */
const functionSchema = z.object({ name, place: name });

const hotSchema = functionSchema.extend({ share: z.number().min(0).max(1) });

export const profileSchema = z.object({
  id: z.string().regex(/^[\w-]{1,80}$/),
  who: name,
  pid: z.int(),
  program: name,
  state: z.enum(['running', 'done', 'failed']),
  method: z.enum(['inspector', 'perf', 'py-spy']).nullable(),
  /** When it began, on the starter's clock, and how long it samples for. */
  atSeconds: amount,
  seconds: amount,
  samples: amount,
  /** The CPU time that taking it cost, in the job and outside. */
  costSeconds: amount,
  /** By their own share of the samples, the greatest first. */
  hot: z.array(hotSchema).max(LIMITS.hotFunctions),
  /** The hottest of OpenMP's serial code, of the system calls, and of the lines from which a pool's tasks are sent. */
  roles: z.object({ serial: hotSchema, systemCall: hotSchema, sending: hotSchema }).partial().optional(),
  /** Why it failed, with what to install or allow; or what limits its use. */
  note: textSchema.nullable(),
});
export type Profile = z.infer<typeof profileSchema>;

/** A profile's call tree. A node's parent is the index of an earlier node, or -1. */
export const callTreeSchema = z.object({
  profile: profileSchema.shape.id,
  functions: z.array(functionSchema).max(LIMITS.callTreeNodes),
  nodes: z.array(z.tuple([z.int().min(-1), z.int().nonnegative(), amount])).max(LIMITS.callTreeNodes),
});
export interface CallTree extends z.infer<typeof callTreeSchema> {
  nodes: [parent: number, functionIndex: number, ownSamples: number][];
}
