// Runs that test a change: reruns, sweeps, and the gate for slow-downs.
import { fieldsOfSpec } from '@scansion/pool/match';
import { type Identity, type JobSpec, Refusal, type RerunPlan, TUNABLE_VARIABLE } from '@scansion/protocol';
import { gateQuerySchema, rerunQuerySchema, rerunSchema } from '@scansion/protocol/schemas';
import { demandUnredacted } from '../access/redact.ts';
import { trackerOf } from '../jobs/launcher-hooks.ts';
import { demandLocal, planRerun } from '../jobs/rerun-plan.ts';
import type { Services } from '../services.ts';
import { gateJob } from './comparing.ts';
import { route } from './route.ts';

/** Whoever reports a job chooses its command, so nobody runs one that another token recorded. */
async function findPlan(name: string, withFix: boolean, holder: Identity, { catalogue }: Services) {
  const snapshot = await catalogue.find(name);
  const { id, owner } = snapshot.head;
  if (owner !== holder.name) {
    throw new Refusal(
      'forbidden',
      `Job ${id} was recorded with another token. Read its command with "scansion show ${id}", and run that yourself.`,
    );
  }
  return { snapshot, plan: planRerun(await catalogue.job(id), snapshot.flags, withFix) };
}

/** As the keys of a job file. The plan's command has the variables. */
function fieldsOf(spec: JobSpec, { command, labels, flags, fix }: RerunPlan) {
  const settings = flags.flatMap((flag, at) => (flags[at - 1] === '--set' ? [flag.split('=')] : []));
  const fields = {
    ...fieldsOfSpec(spec),
    command,
    labels,
    env: flags.includes('--tunable') ? { [TUNABLE_VARIABLE]: '1' } : null,
    knobs: { ...spec.knobs, ...Object.fromEntries(settings.map(([knob, value]) => [knob, Number(value)])) },
    auto: spec.auto || fix?.flags?.includes('--auto'),
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null && value !== undefined));
}

export const EXPERIMENT_ROUTES = [
  route({
    method: 'GET',
    path: '/jobs/:job/rerun',
    summary: 'Get what would run a job again',
    permission: 'change',
    changes: false,
    query: rerunQuerySchema,
    async handle({ params, query, holder }, services) {
      const { snapshot, plan } = await findPlan(params.job, query.fix, holder, services);
      demandLocal(snapshot.job);
      return plan;
    },
  }),
  route({
    method: 'POST',
    path: '/jobs/:job/rerun',
    summary: 'Submit a submitted job again, through the same launcher',
    permission: 'change',
    changes: true,
    body: { name: 'The request', schema: rerunSchema },
    async handle({ params, body, holder }, services) {
      const {
        snapshot: { job, pool, inputs },
        plan,
      } = await findPlan(params.job, body.fix, holder, services);
      if (!job.submission)
        throw new Refusal('conflict', `Job ${job.id} was not submitted. On its host, run: scansion rerun ${job.id}`);
      const request = {
        job: fieldsOf(job.submission.spec, plan),
        from: pool?.from ?? pool?.files?.directory ?? undefined,
        inputs,
      };
      const on = pool?.peer?.name ?? trackerOf(pool)?.name ?? 'pool';
      return services.queue.submit({ ...request, on, dryRun: false }, holder.name);
    },
  }),
  route({
    method: 'GET',
    path: '/jobs/:job/gate',
    summary: 'Judge whether a run is surely slower than the earlier runs of its name, or than another',
    permission: 'read',
    changes: false,
    query: gateQuerySchema,
    handle({ params, query, holder }, services) {
      demandUnredacted(holder);
      return gateJob(params.job, query, services);
    },
  }),
  route({
    method: 'GET',
    path: '/sweeps/:id',
    summary: 'Get what the runs of a sweep show',
    permission: 'read',
    changes: false,
    handle({ params, holder }, { sweeps }) {
      demandUnredacted(holder);
      return sweeps.find(params.id);
    },
  }),
];
