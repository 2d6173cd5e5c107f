import { type Action, isActive, type Job, Refusal } from '@scansion/protocol';
import { call, getJob, jobPath } from '../api.ts';
import type { Setting } from '../arguments.ts';
import { follow } from '../follow.ts';
import { print, printJson, tell } from '../terminal.ts';
import { describeAction } from './show.ts';

const hasEnded = (job: Job) => !isActive(job);

export async function tune(name: string, setting: Setting, options: { why?: string; wait?: boolean; json?: boolean }) {
  const job = await getJob(name);
  const knob = job.knobs.find((each) => each.name.toLowerCase() === setting.knob.toLowerCase());
  const request = { knob: knob?.name ?? setting.knob, value: setting.value, why: options.why };
  let action = await call<Action>('POST', `${jobPath(job.id)}/actions`, request);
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
  await call('POST', `${jobPath(job.id)}/cancel`);
  const { state, attached, exitCode } = await follow(job, hasEnded);
  print(
    `Job ${job.id} (${job.name}): ${attached && exitCode === null ? 'no longer watched, and left running' : state}.`,
  );
}

export async function wait(name: string): Promise<void> {
  const job = await follow(await getJob(name), hasEnded);
  if (job.exitCode === null && job.attached) {
    throw new Refusal('unavailable', `Job ${job.id} was attached to, and has no exit status. ${job.headline.text}`);
  }
  if (job.exitCode === null)
    throw new Refusal('unavailable', `Job ${job.id} was ${job.state}, and has no exit status.`);
  process.exitCode = job.exitCode;
}
