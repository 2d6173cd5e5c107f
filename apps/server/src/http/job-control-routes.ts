// Acting on a job.
import { Refusal } from '@scansion/protocol';
import { autoSchema, newProfileSchema, tuneSchema } from '@scansion/protocol/schemas';
import { done, route } from './route.ts';

export const JOB_CONTROL_ROUTES = [
  route({
    method: 'POST',
    path: '/jobs/:job/profiles',
    summary: "Start sampling a job's code",
    permission: 'change',
    changes: true,
    body: { name: 'The profile', schema: newProfileSchema },
    handle: async ({ params, body, holder }, { catalogue, control }) =>
      control.profile(await catalogue.find(params.job), { ...body, who: holder.name }),
  }),
  route({
    method: 'POST',
    path: '/jobs/:job/actions',
    summary: 'Change a knob, and measure the gain',
    permission: 'change',
    changes: true,
    body: { name: 'The change', schema: tuneSchema },
    handle: async ({ params, body, holder }, { catalogue, control }) =>
      control.act(await catalogue.find(params.job), { ...body, who: holder.name }),
  }),
  route({
    method: 'POST',
    path: '/jobs/:job/actions/:action/undo',
    summary: 'Undo an action',
    permission: 'change',
    changes: true,
    async handle({ params: { job, action }, holder }, { catalogue, control }) {
      if (!/^\d{1,9}$/.test(action)) {
        throw new Refusal('bad-input', 'An action is named by a whole number. Take it from the job\'s "actions".');
      }
      return control.act(await catalogue.find(job), { undoes: Number(action), who: holder.name });
    },
  }),
  route({
    method: 'POST',
    path: '/jobs/:job/auto',
    summary: 'Switch the automatic tuner',
    permission: 'change',
    changes: true,
    body: { name: 'The switch', schema: autoSchema },
    handle: async ({ params, body }, { catalogue, control }) =>
      done(control.setAuto(await catalogue.find(params.job), body.on)),
  }),
  route({
    method: 'POST',
    path: '/jobs/:job/pause',
    summary: 'Pause a job',
    permission: 'change',
    changes: true,
    handle: async ({ params }, { catalogue, control }) =>
      done(control.command(await catalogue.find(params.job), 'pause')),
  }),
  route({
    method: 'POST',
    path: '/jobs/:job/continue',
    summary: 'Continue a paused job',
    permission: 'change',
    changes: true,
    handle: async ({ params }, { catalogue, control }) =>
      done(control.command(await catalogue.find(params.job), 'continue')),
  }),
  route({
    method: 'POST',
    path: '/jobs/:job/cancel',
    summary: 'End a job, or take it out of the queue',
    permission: 'change',
    forPeers: true,
    changes: true,
    async handle({ params }, { catalogue, control, queue }) {
      const snapshot = await catalogue.find(params.job);
      return done(queue.cancels(snapshot) ? queue.cancel(snapshot) : control.cancel(snapshot));
    },
  }),
];
