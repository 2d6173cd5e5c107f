// What one server tells another of the hosts that it offers. docs/domains.md describes it for users.
import * as z from 'zod';
import { ANYWHERE, HOME_DOMAIN, LAUNCHERS, OWN_LAUNCHERS } from '../launchers.ts';
import { LIMITS } from '../limits.ts';
import { amount, labelsSchema, nameSchema, textSchema } from './fields.ts';

const shortText = z.string().max(LIMITS.nameLength);

/** Hosts of one size, with the same labels and about the same speed. */
const hostGroupSchema = z.object({
  count: z.int().positive(),
  arch: shortText,
  cores: amount,
  memoryBytes: amount,
  labels: labelsSchema,
  scores: z.record(nameSchema, amount).describe('Their means, by the variable that holds each, such as bench.float.'),
  idleness: z.number().min(0).max(1).describe('The smoothed mean of those that take jobs.'),
  openCores: amount.describe('Of those that take jobs, less what their owners use.'),
  freeCores: amount,
  mostFreeCores: amount.describe('On any one of them.'),
  mostFreeBytes: amount,
  gpus: amount.optional().describe('Of each.'),
  mostFreeGpus: amount.optional(),
});
export type HostGroup = z.infer<typeof hostGroupSchema>;

const offeredQueueSchema = z.object({
  launcher: z.enum(OWN_LAUNCHERS),
  groups: z.array(hostGroupSchema).max(LIMITS.offeredGroups),
  waitingCores: amount,
  typicalSeconds: amount.nullable().describe('How long its present jobs are expected to take.'),
});
export type OfferedQueue = z.infer<typeof offeredQueueSchema>;

export const domainOfferSchema = z.object({
  queues: z.array(offeredQueueSchema).max(OWN_LAUNCHERS.length),
  limit: z.object({ cores: amount, freeCores: amount }).nullable().describe("Its owner's, on all of this peer's jobs."),
});
export type DomainOffer = z.infer<typeof domainOfferSchema>;

/** What a peer's token may use. */
export const offerTermsSchema = z.strictObject({
  require: z.array(textSchema).max(8).default([]),
  cores: z.int().positive().nullable().default(null),
});
export type OfferTerms = z.infer<typeof offerTermsSchema>;

const TAKEN: string[] = [...LAUNCHERS, ANYWHERE, HOME_DOMAIN, 'here'];

export const newPeerSchema = z.strictObject({
  name: z
    .string()
    .toLowerCase()
    .regex(/^[a-z][\w.-]{0,39}$/, 'Use up to 40 letters, digits, ".", "_" and "-", starting with a letter')
    .refine((name) => !TAKEN.includes(name), `Choose another: ${TAKEN.join(', ')} have a meaning for --on`),
  url: textSchema,
  token: textSchema.regex(/^[!-~]+$/, 'It has characters that no token has'),
  /** In PEM: what to trust for this peer, in place of the system's authorities. */
  ca: z
    .string()
    .max(32 * 1024)
    .optional(),
});
export type NewPeer = z.infer<typeof newPeerSchema>;
