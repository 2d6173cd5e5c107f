// The one place where a request is authorised and its input is parsed, in that order.
import { promisify } from 'node:util';
import { fromPathStep, LIMITS } from '@scansion/protocol';
import { parse } from '@scansion/protocol/schemas';
import express, { type Request, type RequestHandler, Router } from 'express';
import { credentialOf, holderOf } from '../access/credentials.ts';
import { answerFor, demandUnredacted, questionFrom } from '../access/redact.ts';
import { demand } from '../access/roles.ts';
import type { Holder, Tokens } from '../access/tokens.ts';
import type { Services } from '../services.ts';
import { fullPathOf, type Route } from './route.ts';

const VERBS = { GET: 'get', POST: 'post', PUT: 'put', DELETE: 'delete' } as const;

export function makeRouter(routes: Route[], services: Services): Router {
  const router = Router();
  for (const route of routes) router[VERBS[route.method]](fullPathOf(route), serveRoute(route, services));
  return router;
}

function authorize({ permission, forPeers }: Route, request: Request, tokens: Tokens): Holder | undefined {
  if (permission === 'open') return undefined;
  const holder = holderOf(credentialOf(request), tokens);
  if (permission !== 'identify' && !(forPeers && holder.role === 'peer')) demand(holder, permission);
  return holder;
}

/** Express has decoded them, and so lost the difference between a name's own `=` and the one before `..`. */
function paramsOf(route: Route, { path, params }: Request): Request['params'] {
  const steps = path.split('/');
  const named = fullPathOf(route)
    .split('/')
    .flatMap((step, at) => (/^:\w+$/.test(step) ? [[step.slice(1), fromPathStep(steps[at] ?? '')]] : []));
  return { ...params, ...Object.fromEntries(named) };
}

function serveRoute(route: Route, services: Services): RequestHandler {
  // Any content type, since `curl -d` calls JSON a form. It is the Origin check that keeps out other sites' forms.
  const readBody = promisify(
    route.takesBytes
      ? express.raw({ limit: LIMITS.uploadPartBytes, type: () => true })
      : express.json({ limit: route.body?.limitBytes ?? LIMITS.requestBytes, type: () => true }),
  );
  return async (request, response) => {
    response.set('Cache-Control', 'no-store');
    const holder = authorize(route, request, services.tokens);
    if (route.sends) demandUnredacted(holder);
    await readBody(request, response);
    const query = route.query && questionFrom(holder, parse(route.query, request.query, 'The query'));
    const body = route.body && parse(route.body.schema, request.body ?? {}, route.body.name);
    const params = paramsOf(route, request);
    if (holder?.role === 'peer' && typeof params.job === 'string')
      params.job = (await services.catalogue.findHead(params.job, holder.name)).id;
    const answer = await route.handle({ params, query, body, holder, request, response }, services);
    if (!route.sends) response.json(route.isConstant ? answer : answerFor(holder, answer, services.scriptNames));
  };
}
