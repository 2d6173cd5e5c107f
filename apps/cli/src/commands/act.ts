import { call, getJob } from '@scansion/client/api';
import { print, printJson, tell } from '@scansion/client/terminal';
import { isActive, type Job } from '@scansion/protocol';
import type { Setting } from '../arguments.ts';
import { follow } from '../follow.ts';
import { settleFiles } from './fetch.ts';
import { describeAction } from './show.ts';

const hasEnded = (job: Job) => !isActive(job);

export async function tune(name: string, setting: Setting, options: { why?: string; wait?: boolean; json?: boolean }) {
  const job = await getJob(name);
  const knob = job.knobs.find((each) => each.name.toLowerCase() === setting.knob.toLowerCase());
  const request = { knob: knob?.name ?? setting.knob, value: setting.value, why: options.why };
  let action = await call('POST', ['jobs', job.id, 'actions'], request);
  if (knob?.warning) tell(knob.warning);
  if (options.wait) {
    const latest = ({ actions }: Job) => actions.find(({ id }) => id === action.id) ?? action;
    action = latest(await follow(job, (now) => latest(now).verdict !== 'pending'));
  }
  if (options.json) return printJson(action);
  print(`Changed ${describeAction(action)}`);
  if (action.verdict === 'pending') print(`For the verdict:  scansion show ${job.id}`);
}

export async function cancel(name: string): Promise<void> {
  const job = await getJob(name);
  await call('POST', ['jobs', job.id, 'cancel']);
  const { state, attached, exitCode, headline } = await follow(await getJob(job.id), hasEnded);
  const isLeft = attached && exitCode === null;
  print(`Job ${job.id} (${job.name}): ${isLeft ? 'no longer watched, and left running' : state}.`);
  if (state === 'cancelled' && headline.tone === 'warning' && !isLeft) tell(headline.text);
}

/** A job that never ran has no output of its own to say why. */
const CANNOT_RUN = [126, 127];

/** All are found first, so that a misspelt name costs no wait, and each name means the run that it means now. */
export async function wait(names: string[]): Promise<void> {
  const jobs: Job[] = [];
  for (const name of names) jobs.push(await getJob(name));
  for (const found of jobs) {
    const job = await follow(found, hasEnded);
    if (job.exitCode === null) {
      const why = job.attached ? 'was attached to' : `was ${job.state}`;
      tell(`Job ${job.id} ${why}, and has no exit status. ${job.headline.text}`);
    } else if (job.exitCode !== 0 && (jobs.length > 1 || job.hosts.length === 0 || CANNOT_RUN.includes(job.exitCode)))
      tell(`Job ${job.id} (${job.name}): ${job.headline.text}`);
    const hasFiles = await settleFiles(job);
    process.exitCode ||= (job.exitCode ?? 1) || Number(!hasFiles);
  }
}
