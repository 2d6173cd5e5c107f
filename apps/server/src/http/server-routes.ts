// The routes about the server itself: its host, its tokens, and stopping it.
import { conditionsOfOffer } from '@scansion/pool/domains';
import { Refusal } from '@scansion/protocol';
import { newTokenSchema, offerTermsSchema } from '@scansion/protocol/schemas';
import { done, route } from './route.ts';

export const SERVER_ROUTES = [
  route({
    method: 'GET',
    path: '/healthz',
    atRoot: true,
    summary: 'See that the server answers',
    permission: 'open',
    changes: false,
    handle: () => ({ ok: true as const, service: 'scansion' }),
  }),
  route({
    method: 'GET',
    path: '/host',
    summary: "Get two minutes of the load on the server's own cores",
    permission: 'read',
    changes: false,
    handle: (_, { host }) => host.now,
  }),
  route({
    method: 'GET',
    path: '/tokens',
    summary: 'List the tokens',
    permission: 'administer',
    changes: false,
    handle: (_, { tokens }) => ({ tokens: tokens.list() }),
  }),
  route({
    method: 'POST',
    path: '/tokens',
    summary: 'Make a token, which is shown only this once',
    permission: 'administer',
    changes: true,
    body: { name: 'The new token', schema: newTokenSchema },
    handle({ body: { offer, ...identity } }, { tokens }) {
      if (identity.role === 'peer') {
        const terms = offer ?? offerTermsSchema.parse({});
        conditionsOfOffer(terms);
        return tokens.create({ ...identity, offer: terms });
      }
      if (offer) throw new Refusal('bad-input', 'Only a peer is offered hosts and cores. Add --role peer.');
      return tokens.create(identity);
    },
  }),
  route({
    method: 'DELETE',
    path: '/tokens/:name',
    summary: 'Revoke a token, with its tickets and sockets',
    permission: 'administer',
    changes: true,
    handle: ({ params }, { tokens }) => done(tokens.revoke(params.name)),
  }),
  route({
    method: 'POST',
    path: '/shutdown',
    summary: 'Stop the server',
    permission: 'administer',
    changes: true,
    handle: ({ response }, { requestShutdown }) => done(response.once('close', () => requestShutdown())),
  }),
];
