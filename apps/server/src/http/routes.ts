// Every route but the dashboard's files. The router, the OpenAPI document and the access tests are all made from this table.

import { DRAFT_ROUTES } from './draft-routes.ts';
import { EXPERIMENT_ROUTES } from './experiment-routes.ts';
import { FILE_ROUTES } from './file-routes.ts';
import { JOB_CONTROL_ROUTES } from './job-control-routes.ts';
import { JOB_ROUTES } from './job-routes.ts';
import { describeApi } from './openapi.ts';
import { PEER_ROUTES } from './peer-routes.ts';
import { POOL_ROUTES } from './pool-routes.ts';
import { PRESENTING_ROUTES } from './presenting-routes.ts';
import { REMOVAL_ROUTES } from './removal-routes.ts';
import { type Route, route } from './route.ts';
import { RULE_ROUTES } from './rule-routes.ts';
import { SERVER_ROUTES } from './server-routes.ts';
import { SESSION_ROUTES } from './session.ts';
import { SHARE_ROUTES } from './share-routes.ts';
import { WALL_ROUTES } from './wall-routes.ts';

const DOCUMENT_ROUTE = route({
  method: 'GET',
  path: '/openapi.json',
  summary: 'Get this description of the API',
  permission: 'open',
  changes: false,
  handle: (_, { version, basePath }): object => describeApi(ROUTES, version, basePath),
});

/** By topic. */
export const ROUTES: Record<string, Route[]> = {
  Jobs: [...JOB_ROUTES, ...JOB_CONTROL_ROUTES, ...REMOVAL_ROUTES],
  Experiments: EXPERIMENT_ROUTES,
  Pool: POOL_ROUTES,
  Files: FILE_ROUTES,
  Peers: PEER_ROUTES,
  Presenting: PRESENTING_ROUTES,
  Rules: [...RULE_ROUTES, ...DRAFT_ROUTES],
  Wall: WALL_ROUTES,
  Sharing: SHARE_ROUTES,
  Server: [...SESSION_ROUTES, ...SERVER_ROUTES, DOCUMENT_ROUTE],
};
