import { setTimeout as delay } from 'node:timers/promises';
import { type Job, Refusal } from '@scansion/protocol';
import { getJob } from './api.ts';
import { tell } from './terminal.ts';

const POLL_MS = { least: 50, most: 500 };

/** Follows one run, even if its name is used again or the server restarts. */
export async function follow(first: Job, isDone: (job: Job) => boolean): Promise<Job> {
  let [job, away] = [first, false];
  for (let waitMs = POLL_MS.least; !isDone(job); waitMs = Math.min(POLL_MS.most, waitMs * 1.2)) {
    await delay(waitMs);
    try {
      job = await getJob(job.id);
      away = false;
    } catch (error) {
      if (!(error instanceof Refusal) || !['unavailable', 'too-many'].includes(error.code)) throw error;
      if (!away) tell(`Waiting for the server to come back. ${error.message}`);
      away = true;
    }
  }
  return job;
}
