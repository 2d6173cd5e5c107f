// The servers that this one may send jobs to.
import type { Peer } from '@scansion/protocol';
import { newPeerSchema } from '@scansion/protocol/schemas';
import { done, route } from './route.ts';

export const PEER_ROUTES = [
  route({
    method: 'GET',
    path: '/peers',
    summary: 'List the peers, with what each offers',
    permission: 'read',
    changes: false,
    handle: (_, { domains }) => domains.listHosts(),
  }),
  route({
    method: 'POST',
    path: '/peers',
    summary: 'Add a peer, or replace the one of its name',
    permission: 'administer',
    changes: true,
    body: { name: 'The peer', schema: newPeerSchema },
    async handle({ body }, { domains }) {
      await domains.peers.add(body);
      return domains.listHosts().peers.find(({ name }) => name === body.name) as Peer;
    },
  }),
  route({
    method: 'DELETE',
    path: '/peers/:name',
    summary: 'Remove a peer that has no job of ours',
    permission: 'administer',
    changes: true,
    handle: ({ params }, { domains }) => done(domains.remove(params.name)),
  }),
];
