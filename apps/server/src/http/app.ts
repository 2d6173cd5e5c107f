import { Refusal } from '@scansion/protocol';
import express, { type Express, type RequestHandler } from 'express';
import helmet from 'helmet';
import { credentialOf, findHolder } from '../access/credentials.ts';
import type { Services } from '../services.ts';
import { dashboardRoutes } from './dashboard.ts';
import { answerError } from './errors.ts';
import { makeRouter } from './router.ts';
import { ROUTES } from './routes.ts';

// The server is often reached over plain http on a LAN, where the headers that presume https break the page or warn.
const protectiveHeaders = helmet({
  contentSecurityPolicy: {
    directives: {
      upgradeInsecureRequests: null,
      styleSrc: ["'self'", "'unsafe-inline'"],
      fontSrc: ["'self'", 'data:'],
    },
  },
  strictTransportSecurity: false,
  crossOriginOpenerPolicy: false,
  originAgentCluster: false,
  // Under "no-referrer" a browser may send its own requests with the Origin "null".
  referrerPolicy: { policy: 'same-origin' },
});

const noSuchRoute: RequestHandler = ({ method, baseUrl, path }) => {
  throw new Refusal(
    'not-found',
    `There is no route ${method} ${(baseUrl + path).slice(0, 200)}. docs/api.md lists them.`,
  );
};

export function makeApp(services: Services, webDirectory: string): Express {
  const { rateLimits, tokens } = services;
  return express()
    .set('etag', false)
    .use(protectiveHeaders)
    .use((request, _response, next) => next(services.checkSite(request.headers)))
    .use((request, response, next) =>
      next(rateLimits.checkRequest(findHolder(credentialOf(request), tokens), request, response)),
    )
    .use(makeRouter(Object.values(ROUTES).flat(), services))
    .use('/api', noSuchRoute)
    .use(dashboardRoutes(services, webDirectory), noSuchRoute)
    .use(answerError);
}
