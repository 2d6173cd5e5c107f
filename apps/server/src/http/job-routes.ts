// Reading jobs.

import {
  chartQuerySchema,
  jobQuerySchema,
  lanesQuerySchema,
  momentQuerySchema,
  outputQuerySchema,
} from '@scansion/protocol/schemas';
import { compareJobs } from './comparing.ts';
import { route } from './route.ts';

export const JOB_ROUTES = [
  route({
    method: 'GET',
    path: '/jobs',
    summary: 'List jobs: running first, then queued, then newest',
    permission: 'read',
    forPeers: true,
    changes: false,
    query: jobQuerySchema,
    async handle({ query, holder }, { catalogue, guests }) {
      if (holder.role !== 'peer') return catalogue.page(query);
      const { jobs, total } = await catalogue.page({ ...query, owner: holder.name });
      return { jobs: jobs.map(guests.summaryFor), total };
    },
  }),
  route({
    method: 'GET',
    path: '/jobs/:job',
    summary: 'Get all that is known of a job, or all that was at a moment of its run',
    permission: 'read',
    forPeers: true,
    changes: false,
    query: momentQuerySchema,
    async handle({ params, query, holder }, { catalogue, guests }) {
      const job = await catalogue.job(params.job, query.atSeconds);
      return holder.role === 'peer' ? guests.jobFor(holder, job) : job;
    },
  }),
  route({
    method: 'GET',
    path: '/jobs/:job/chart',
    summary: "Get a job's samples, in buckets",
    permission: 'read',
    forPeers: true,
    changes: false,
    query: chartQuerySchema,
    handle: async ({ params, query }, { catalogue }) => catalogue.chart(await catalogue.find(params.job), query),
  }),
  route({
    method: 'GET',
    path: '/jobs/:job/lanes',
    summary: "Get the tasks of each of a job's workers",
    permission: 'read',
    forPeers: true,
    changes: false,
    query: lanesQuerySchema,
    handle: async ({ params, query }, { catalogue }) =>
      catalogue.lanes(await catalogue.find(params.job, query.atSeconds), query),
  }),
  route({
    method: 'GET',
    path: '/jobs/:job/needs',
    summary: 'Get what earlier runs say that a job needs',
    permission: 'read',
    changes: false,
    handle: async ({ params }, { catalogue, models }) => models.describe(await catalogue.find(params.job)),
  }),
  route({
    method: 'GET',
    path: '/jobs/:job/previous',
    summary: 'Get the id of the run of the same job before this one, or null',
    permission: 'read',
    changes: false,
    handle: async ({ params }, { catalogue }) => ({ id: await catalogue.previousId(await catalogue.find(params.job)) }),
  }),
  route({
    method: 'GET',
    path: '/jobs/:job/compare/:other',
    summary: 'Compare a job, as B, with another, as the baseline A',
    permission: 'read',
    changes: false,
    handle: ({ params }, services) => compareJobs({ a: params.other, b: params.job }, services),
  }),
  route({
    method: 'GET',
    path: '/jobs/:job/series',
    summary: "List a job's foci, with their metrics",
    permission: 'read',
    forPeers: true,
    changes: false,
    query: momentQuerySchema,
    handle: async ({ params, query }, { catalogue }) =>
      catalogue.series(await catalogue.find(params.job, query.atSeconds)),
  }),
  route({
    method: 'GET',
    path: '/jobs/:job/profiles/:profile',
    summary: "Get a profile's call tree",
    permission: 'read',
    forPeers: true,
    changes: false,
    handle: async ({ params }, { catalogue }) => catalogue.callTree(await catalogue.find(params.job), params.profile),
  }),
  route({
    method: 'GET',
    path: '/jobs/:job/output',
    summary: "Get the end of a job's output, or the part that starts at a character",
    permission: 'read',
    forPeers: true,
    changes: false,
    query: outputQuerySchema,
    async handle({ params, query: { atSeconds, fromChar } }, { catalogue }) {
      const snapshot = await catalogue.find(params.job, atSeconds);
      return fromChar === undefined ? catalogue.output(snapshot) : catalogue.outputPart(snapshot, fromChar);
    },
  }),
];
