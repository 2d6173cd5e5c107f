import { presenterSchema, presentSchema } from '@scansion/protocol/schemas';
import { done, route } from './route.ts';

export const PRESENTING_ROUTES = [
  route({
    method: 'GET',
    path: '/presentation',
    summary: "Get the presenter's page and caption",
    permission: 'read',
    changes: false,
    handle: (_, { presenting }) => presenting.stage,
  }),
  route({
    method: 'PUT',
    path: '/presentation',
    summary: 'Present a page for the next ten seconds',
    permission: 'present',
    changes: true,
    body: { name: 'The presentation', schema: presentSchema },
    handle: ({ body, holder }, { presenting }) => presenting.present(body, holder),
  }),
  route({
    method: 'DELETE',
    path: '/presentation',
    summary: 'Stop presenting',
    permission: 'present',
    changes: true,
    body: { name: 'The presenter', schema: presenterSchema },
    handle: ({ body }, { presenting }) => done(presenting.end(body.id)),
  }),
];
