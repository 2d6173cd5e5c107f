// The routes about the server itself: its host, its tokens, and stopping it.
import { newTokenSchema, parse } from '@scansion/protocol/schemas';
import { Router } from 'express';
import type { Services } from '../services.ts';
import { authorize } from './session.ts';

export function serverRoutes({ tokens, host }: Services, onShutdownRequest: () => void): Router {
  return Router()
    .get('/host', (request, response) => {
      authorize(tokens, request, 'read');
      response.json(host.now);
    })
    .get('/tokens', (request, response) => {
      authorize(tokens, request, 'administer');
      response.json({ tokens: tokens.list() });
    })
    .post('/tokens', async (request, response) => {
      authorize(tokens, request, 'administer');
      response.json(await tokens.create(parse(newTokenSchema, request.body, 'The new token')));
    })
    .delete('/tokens/:name', async (request, response) => {
      authorize(tokens, request, 'administer');
      await tokens.revoke(request.params.name);
      response.json({ ok: true });
    })
    .post('/shutdown', (request, response) => {
      authorize(tokens, request, 'administer');
      response.once('close', () => onShutdownRequest()).json({ ok: true });
    });
}
