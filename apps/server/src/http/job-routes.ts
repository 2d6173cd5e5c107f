import { Refusal } from '@scansion/protocol';
import {
  autoSchema,
  chartQuerySchema,
  jobQuerySchema,
  lanesQuerySchema,
  newProfileSchema,
  parse,
  tuneSchema,
} from '@scansion/protocol/schemas';
import { Router } from 'express';
import type { Services } from '../services.ts';
import { authorize } from './session.ts';

export function jobRoutes({ tokens, catalogue, control, models, pool }: Services): Router {
  const router = Router();

  router.get('/jobs', async (request, response) => {
    authorize(tokens, request, 'read');
    response.json(await catalogue.page(parse(jobQuerySchema, request.query, 'The query')));
  });

  router.get('/jobs/:job', async (request, response) => {
    authorize(tokens, request, 'read');
    response.json(await catalogue.job(request.params.job));
  });

  router.get('/jobs/:job/chart', async (request, response) => {
    authorize(tokens, request, 'read');
    const query = parse(chartQuerySchema, request.query, 'The query');
    response.json(await catalogue.chart(await catalogue.find(request.params.job), query));
  });

  router.get('/jobs/:job/lanes', async (request, response) => {
    authorize(tokens, request, 'read');
    const query = parse(lanesQuerySchema, request.query, 'The query');
    response.json(await catalogue.lanes(await catalogue.find(request.params.job), query));
  });

  router.get('/jobs/:job/needs', async (request, response) => {
    authorize(tokens, request, 'read');
    response.json(await models.describe(await catalogue.find(request.params.job)));
  });

  router.get('/jobs/:job/series', async (request, response) => {
    authorize(tokens, request, 'read');
    response.json(await catalogue.series(await catalogue.find(request.params.job)));
  });

  router.get('/jobs/:job/profiles/:profile', async (request, response) => {
    authorize(tokens, request, 'read');
    response.json(await catalogue.callTree(await catalogue.find(request.params.job), request.params.profile));
  });

  router.post('/jobs/:job/profiles', async (request, response) => {
    const who = authorize(tokens, request, 'change').name;
    const asked = parse(newProfileSchema, request.body ?? {}, 'The profile');
    response.json(await control.profile(await catalogue.find(request.params.job), { ...asked, who }));
  });

  router.get('/jobs/:job/output', async (request, response) => {
    authorize(tokens, request, 'read');
    response.json(await catalogue.output(await catalogue.find(request.params.job)));
  });

  router.post('/jobs/:job/actions', async (request, response) => {
    const who = authorize(tokens, request, 'change').name;
    const change = parse(tuneSchema, request.body, 'The change');
    response.json(await control.act(await catalogue.find(request.params.job), { ...change, who }));
  });

  router.post('/jobs/:job/actions/:action/undo', async (request, response) => {
    const who = authorize(tokens, request, 'change').name;
    const { job, action } = request.params;
    if (!/^\d{1,9}$/.test(action)) {
      throw new Refusal('bad-input', 'An action is named by a whole number. Take it from the job\'s "actions".');
    }
    response.json(await control.act(await catalogue.find(job), { undoes: Number(action), who }));
  });

  router.post('/jobs/:job/auto', async (request, response) => {
    authorize(tokens, request, 'change');
    const { on } = parse(autoSchema, request.body, 'The switch');
    await control.setAuto(await catalogue.find(request.params.job), on);
    response.json({ ok: true });
  });

  for (const kind of ['pause', 'continue', 'cancel'] as const) {
    router.post(`/jobs/:job/${kind}`, async (request, response) => {
      authorize(tokens, request, 'change');
      const snapshot = await catalogue.find(request.params.job);
      if (kind === 'cancel' && snapshot.job.state === 'queued') await pool.queue.cancel(snapshot);
      else await control.command(snapshot, kind);
      response.json({ ok: true });
    });
  }

  return router;
}
