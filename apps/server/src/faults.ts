import { Refusal } from '@scansion/protocol';
import { log } from './log.ts';

/** What a client is told. The detail of an unexpected error goes to the log alone. */
export function toRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  log.error({ err: error }, 'Unexpected error');
  return new Refusal('unavailable', 'The server met an unexpected error. Its log has the details; try again.');
}
