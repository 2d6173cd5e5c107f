// Who may ask the server.
import * as z from 'zod';
import { newTokenSchema } from '../schemas/requests.ts';
import { flag, instant, named, text } from './fields.ts';

export const identity = named(
  'Identity',
  z.object({
    name: text,
    role: newTokenSchema.shape.role,
    hidesCommands: z.literal(true).optional().describe('Set for a link that is shown no command lines and no output.'),
  }),
);
export type Identity = z.infer<typeof identity>;

export const viewerLink = z.object({
  name: text,
  hidesCommands: flag,
  createdAt: instant,
  path: text.describe("What follows the server's address. It holds a ticket that lasts until the link is revoked."),
});
export type ViewerLink = z.infer<typeof viewerLink>;
