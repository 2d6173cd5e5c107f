import { setTimeout as delay } from 'node:timers/promises';
import { getJob } from '@scansion/client/api';
import { tell } from '@scansion/client/terminal';
import { type Job, Refusal } from '@scansion/protocol';

const POLL_MS = { least: 50, most: 500 };

/** Follows one run, even if its name is used again or the server restarts. */
export async function follow(first: Job, isDone: (job: Job) => boolean | Promise<boolean>): Promise<Job> {
  let [job, away] = [first, false];
  for (let waitMs = 0; ; waitMs = Math.min(POLL_MS.most, Math.max(POLL_MS.least, waitMs * 1.2))) {
    try {
      if (waitMs > 0) job = await delay(waitMs).then(() => getJob(first.id));
      if (await isDone(job)) return job;
      away = false;
    } catch (error) {
      if (!(error instanceof Refusal) || !['unavailable', 'too-many'].includes(error.code)) throw error;
      if (!away) tell(`Waiting for the server to come back. ${error.message}`);
      away = true;
    }
  }
}
