import { readJobSpec } from '@scansion/pool/match';
import { LIMITS, launcherOf, Refusal } from '@scansion/protocol';
import {
  arraySchema,
  drainSchema,
  loadQuerySchema,
  newBenchmarkSchema,
  runBenchmarkSchema,
  specSchema,
  submitSchema,
} from '@scansion/protocol/schemas';
import { done, route } from './route.ts';

export const POOL_ROUTES = [
  route({
    method: 'POST',
    path: '/jobs',
    summary: 'Submit a job through a launcher',
    permission: 'change',
    forPeers: true,
    changes: true,
    body: { name: 'The submission', schema: submitSchema },
    handle({ body, holder }, { pool, queue, guests }) {
      const { job, file, sent, dryRun, cost, on } = body;
      if (holder.role !== 'peer') {
        if (cost) pool.hosts.addOverhead(cost);
        return queue.submit(body, holder.name);
      }
      if (launcherOf(on) === 'peer')
        throw new Refusal('forbidden', "A peer's job runs in this domain, and goes no further. Leave out --on.");
      return guests.inTurn(holder, () => guests.submit(holder, { spec: readJobSpec(job, file), sent, dryRun }));
    },
  }),
  route({
    method: 'POST',
    path: '/specs',
    summary: 'Read a job as a submission would, and submit nothing',
    permission: 'change',
    forPeers: true,
    changes: false,
    body: { name: 'The job', schema: specSchema },
    handle: ({ body }) => readJobSpec(body.job, body.file),
  }),
  route({
    method: 'POST',
    path: '/arrays',
    summary: 'Submit jobs as one job array, to run one after the other, if their launcher can',
    permission: 'change',
    changes: true,
    body: { name: 'The array', schema: arraySchema, limitBytes: LIMITS.ruleRequestBytes },
    handle: async ({ body, holder }, { queue }) => ({ ids: await queue.submitArray(body.jobs, holder.name) }),
  }),
  route({
    method: 'GET',
    path: '/matches',
    summary: 'List the waiting jobs and the latest placements',
    permission: 'read',
    changes: false,
    handle: (_, { queue }) => queue.feed(),
  }),
  route({
    method: 'GET',
    path: '/load',
    summary: "Get each host's load over time",
    permission: 'read',
    changes: false,
    query: loadQuerySchema,
    handle: ({ query }, { pool }) => pool.loads.read(query),
  }),
  route({
    method: 'GET',
    path: '/hosts',
    summary: "List every launcher's hosts",
    permission: 'read',
    changes: false,
    handle: (_, { launchers }) => launchers.freshHosts(),
  }),
  route({
    method: 'POST',
    path: '/hosts/:host/drain',
    summary: 'Switch whether a host takes new jobs',
    permission: 'change',
    changes: true,
    body: { name: 'The switch', schema: drainSchema },
    async handle({ params, body }, { pool }) {
      await pool.hosts.set(params.host, { draining: body.on });
      return pool.board.host(params.host);
    },
  }),
  route({
    method: 'DELETE',
    path: '/hosts/:host',
    summary: 'Forget a host that has gone. Its jobs become lost',
    permission: 'change',
    changes: true,
    handle: ({ params }, { pool }) => done(pool.dispatcher.forget(params.host)),
  }),
  route({
    method: 'GET',
    path: '/benchmarks',
    summary: 'List the application benchmarks',
    permission: 'read',
    changes: false,
    handle: (_, { pool }) => ({ benchmarks: pool.benchmarks.list() }),
  }),
  route({
    method: 'POST',
    path: '/benchmarks',
    summary: 'Add an application benchmark',
    permission: 'change',
    changes: true,
    body: { name: 'The benchmark', schema: newBenchmarkSchema },
    handle: ({ body }, { pool }) => done(pool.benchmarks.add(body)),
  }),
  route({
    method: 'POST',
    path: '/benchmarks/run',
    summary: 'Run benchmarks again',
    permission: 'change',
    changes: true,
    body: { name: 'The request', schema: runBenchmarkSchema },
    handle: async ({ body, holder }, { queue }) => (await queue.runBenchmarks(body, holder.name)) ?? done(undefined),
  }),
  route({
    method: 'DELETE',
    path: '/benchmarks/:name',
    summary: 'Remove an application benchmark',
    permission: 'change',
    changes: true,
    handle: ({ params }, { pool }) => done(pool.benchmarks.remove(params.name)),
  }),
];
