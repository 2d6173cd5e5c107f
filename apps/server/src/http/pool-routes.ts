import { Refusal } from '@scansion/protocol';
import {
  drainSchema,
  loadQuerySchema,
  newBenchmarkSchema,
  parse,
  runBenchmarkSchema,
  submitSchema,
} from '@scansion/protocol/schemas';
import { Router } from 'express';
import type { Services } from '../services.ts';
import { authorize } from './session.ts';

export function poolRoutes({ tokens, pool: { queue, board, hosts, loads, benchmarks } }: Services): Router {
  return Router()
    .post('/jobs', async (request, response) => {
      const who = authorize(tokens, request, 'change').name;
      response.json(await queue.submit(parse(submitSchema, request.body, 'The submission'), who));
    })
    .get('/matches', async (request, response) => {
      authorize(tokens, request, 'read');
      response.json(await queue.feed());
    })
    .get('/load', async (request, response) => {
      authorize(tokens, request, 'read');
      response.json(await loads.read(parse(loadQuerySchema, request.query, 'The query')));
    })
    .get('/hosts', (request, response) => {
      authorize(tokens, request, 'read');
      response.json({ hosts: board.hosts });
    })
    .post('/hosts/:host/drain', async (request, response) => {
      authorize(tokens, request, 'change');
      await hosts.set(request.params.host, { draining: parse(drainSchema, request.body, 'The switch').on });
      response.json(board.host(request.params.host));
    })
    .delete('/hosts/:host', async (request, response) => {
      authorize(tokens, request, 'change');
      const { name, jobs } = board.host(request.params.host);
      if (jobs.length > 0) {
        const names = jobs.map((job) => job.id).join(', ');
        throw new Refusal('conflict', `${name} still has jobs (${names}). Wait for them, or cancel them first.`);
      }
      await hosts.forget(name);
      response.json({ ok: true });
    })
    .get('/benchmarks', (request, response) => {
      authorize(tokens, request, 'read');
      response.json({ benchmarks: benchmarks.list() });
    })
    .post('/benchmarks', async (request, response) => {
      authorize(tokens, request, 'change');
      await benchmarks.add(parse(newBenchmarkSchema, request.body, 'The benchmark'));
      response.json({ ok: true });
    })
    .post('/benchmarks/run', async (request, response) => {
      authorize(tokens, request, 'change');
      await benchmarks.repeat(parse(runBenchmarkSchema, request.body ?? {}, 'The request'));
      response.json({ ok: true });
    })
    .delete('/benchmarks/:name', async (request, response) => {
      authorize(tokens, request, 'change');
      await benchmarks.remove(request.params.name);
      response.json({ ok: true });
    });
}
