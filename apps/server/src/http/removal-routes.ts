// Removing runs.
import { Refusal } from '@scansion/protocol';
import * as z from 'zod';
import { removeRuns } from '../upkeep/removal.ts';
import { route } from './route.ts';

const MOST_NAMED = 1000;

const choiceSchema = z
  .strictObject({
    jobs: z.array(z.string().min(1)).min(1).max(MOST_NAMED).optional(),
    olderThanDays: z.number().nonnegative().optional(),
    labels: z
      .record(z.string(), z.string())
      .refine((labels) => Object.keys(labels).length > 0, 'Give at least one label')
      .optional(),
    dryRun: z.boolean().optional(),
  })
  .refine(
    ({ jobs, olderThanDays, labels }) => (jobs === undefined) !== (olderThanDays === undefined && labels === undefined),
    'Give either "jobs", or "olderThanDays" or "labels" or both',
  );

export const REMOVAL_ROUTES = [
  route({
    method: 'POST',
    path: '/jobs/remove',
    summary: 'Remove ended jobs, named or by their age and labels, with what was learned from them',
    permission: 'change',
    changes: true,
    body: { name: 'The choice of jobs', schema: choiceSchema },
    handle: ({ body }, services) => removeRuns(body, services),
  }),
  route({
    method: 'DELETE',
    path: '/jobs/:job',
    summary: 'Remove an ended job, with what was learned from it',
    permission: 'change',
    changes: true,
    async handle({ params }, services) {
      const { id, name } = (await services.catalogue.find(params.job)).job;
      const { skipped } = await removeRuns({ jobs: [id] }, services);
      if (!skipped.some(({ reason }) => reason === 'active')) return { ok: true } as const;
      throw new Refusal('conflict', `${name} has not ended. Wait for it, or cancel it first.`);
    },
  }),
];
