// Other domains, and the choice between them.
import * as z from 'zod';
import { domainOfferSchema } from '../schemas/peers.ts';
import { flag, instant, maybe, named, number, text } from './fields.ts';

export const peer = named(
  'Peer',
  z.object({
    name: text,
    serverUrl: text,
    connected: flag,
    problem: text.nullable().describe('Why it is out of touch.'),
    offer: domainOfferSchema.nullable().describe('Null while it is out of touch.'),
    heardAt: instant.nullable().describe('When its offer last came.'),
    jobs: z.array(z.object({ id: text, name: text })).describe("This server's jobs there."),
  }),
);
export type Peer = z.infer<typeof peer>;

const domainRow = z.object({
  name: text.describe('A peer, or home.'),
  launcher: text.nullable().describe('Its launcher that should finish the job first.'),
  reason: text.nullable().describe('Why the job cannot go there now.'),
  never: flag.describe('True if no waiting would help.'),
  finishSeconds: maybe.describe('The sum of the other three. Null if the job cannot run there.'),
  waitSeconds: number,
  moveSeconds: number,
  runSeconds: number,
});
export type DomainRow = z.infer<typeof domainRow>;

export const domainChoice = z.object({
  chosen: text.nullable(),
  summary: text,
  domains: z.array(domainRow).describe('The earliest finish first.'),
  isTimeAssumed: flag.describe('True if no earlier run says how long the job takes.'),
  at: instant,
});
export type DomainChoice = z.infer<typeof domainChoice>;
