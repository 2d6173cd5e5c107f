import { isatty } from 'node:tty';
import { call, getJob } from '@scansion/client/api';
import { printOutput, tell } from '@scansion/client/terminal';
import type { OutputPart } from '@scansion/protocol';
import { isActive, type Job, Refusal } from '@scansion/protocol';
import { follow } from '../follow.ts';

export async function logs(name: string, options: { follow?: boolean }): Promise<void> {
  const job = await getJob(name);
  // A submitted job has no starter to say so until it starts.
  if (!job.capturesOutput && !job.submission) {
    const fix = job.attached
      ? 'It was attached to, so its output never came by.'
      : 'Next time, give `run` the flag --log.';
    throw new Refusal('not-found', `Job ${job.id} (${job.name}) keeps no output. ${fix}`);
  }
  let fromChar = 0;
  let isRead = true;
  /** It is called with the job as it was before, so all that an ended job wrote is there. */
  const catchUp = async (now: Job) => {
    for (let untilChar = Infinity; isRead && fromChar < untilChar; ) {
      const part = (await call('GET', ['jobs', job.id, 'output'], { fromChar })) as OutputPart;
      if (part.cut) tell('Some earlier output is no longer kept.');
      isRead = printOutput(part.text, isatty(1));
      [fromChar, untilChar] = [part.nextChar, Math.min(untilChar, part.totalChars)];
    }
    return !isRead || !options.follow || !isActive(now);
  };
  await follow(job, catchUp);
  if (job.state === 'queued' && !options.follow && fromChar === 0) tell('It has not started. --follow waits for it.');
}
