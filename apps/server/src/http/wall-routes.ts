// The overview, and the links that open the wall.
import { newLinkSchema } from '@scansion/protocol/schemas';
import { done, route } from './route.ts';

export const WALL_ROUTES = [
  route({
    method: 'GET',
    path: '/overview',
    summary: 'Get what needs attention now, across jobs and hosts',
    permission: 'read',
    changes: false,
    handle: (_, { overview }) => overview.read(),
  }),
  route({
    method: 'GET',
    path: '/links',
    summary: 'List the viewer links',
    permission: 'administer',
    changes: false,
    handle: (_, { tokens }) => ({ links: tokens.links() }),
  }),
  route({
    method: 'POST',
    path: '/links',
    summary: 'Make a link that opens the wall and can change nothing',
    permission: 'administer',
    changes: true,
    body: { name: 'The new link', schema: newLinkSchema },
    async handle({ body: { name, hidesCommands } }, { tokens }) {
      await tokens.create({ name, role: 'viewer', ...(hidesCommands && { hidesCommands }) });
      return tokens.link(name);
    },
  }),
  route({
    method: 'DELETE',
    path: '/links/:name',
    summary: 'Revoke a viewer link, which ends its open pages',
    permission: 'administer',
    changes: true,
    handle: ({ params }, { tokens }) => done(tokens.revoke(tokens.link(params.name).name)),
  }),
];
