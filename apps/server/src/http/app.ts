import { LIMITS, Refusal } from '@scansion/protocol';
import express, { type Express, type RequestHandler, Router } from 'express';
import helmet from 'helmet';
import type { Services } from '../services.ts';
import { dashboardRoutes } from './dashboard.ts';
import { answerError } from './errors.ts';
import { jobRoutes } from './job-routes.ts';
import { poolRoutes } from './pool-routes.ts';
import { ruleRoutes } from './rule-routes.ts';
import { serverRoutes } from './server-routes.ts';
import { sessionRoutes } from './session.ts';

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

export function makeApp(services: Services, webDirectory: string, onShutdownRequest: () => void): Express {
  const api = Router()
    .use((_request, response, next) => {
      response.set('Cache-Control', 'no-store');
      next();
    })
    // Any content type, since `curl -d` calls JSON a form. It is the Origin check that keeps out other sites' forms.
    .use(['/rules', '/drafts'], express.json({ limit: LIMITS.ruleRequestBytes, type: () => true }))
    .use(express.json({ limit: LIMITS.requestBytes, type: () => true }))
    .use(
      sessionRoutes(services.tokens),
      serverRoutes(services, onShutdownRequest),
      jobRoutes(services),
      poolRoutes(services),
      ruleRoutes(services),
    );

  return express()
    .set('etag', false)
    .use(protectiveHeaders)
    .use((request, _response, next) => next(services.checkSite(request.headers)))
    .get('/healthz', (_request, response) => {
      response.json({ ok: true, service: 'scansion' });
    })
    .use('/api/v1', api)
    .use('/api', noSuchRoute)
    .use(dashboardRoutes(services.tokens, webDirectory), noSuchRoute)
    .use(answerError);
}
