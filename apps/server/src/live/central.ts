// One starter's connection to its job's central context.
import { type CentralToStarter, type Identity, LIMITS, Refusal, type StarterToCentral } from '@scansion/protocol';
import { centralJoinSchema, centralPutSchema, parse } from '@scansion/protocol/schemas';
import type { Socket } from 'socket.io';
import type { CentralSpace, Membership } from '../jobs/central.ts';
import { makeAnswering } from './answering.ts';

export function serveCentral(
  socket: Socket<StarterToCentral, CentralToStarter>,
  holder: Identity,
  central: CentralSpace,
) {
  let membership: Membership | undefined;

  async function join(input: unknown) {
    const { job, starter } = parse(centralJoinSchema, input, 'The join');
    if (membership) throw new Refusal('conflict', 'This connection has joined a job. Make another.');
    membership = central.join(job, starter, holder, (name, text) => socket.emit('attribute', name, text as string));
    return {};
  }

  async function put(input: unknown) {
    if (!membership) throw new Refusal('conflict', 'A put came before "join". Send it first.');
    membership.put(parse(centralPutSchema, input, 'The put'));
    return {};
  }

  // A tool may send all its puts before it reads an answer.
  const answering = makeAnswering(LIMITS.tdpAttributes);
  socket.on('join', answering(join)).on('put', answering(put));
  socket.on('disconnect', () => membership?.leave());
}
