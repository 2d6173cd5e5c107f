// What needs a person, and in which order.
import type { Concern, Host, Job, JobSummary, RunningJob } from '@scansion/protocol';
import { OUT_OF_TOUCH } from '../jobs/standstill.ts';

const HOST_LOST = { text: 'Contact with this host is lost. It gets no new jobs.', tone: 'warning' } as const;
const GRAVITY = { critical: 0, warning: 1, info: 2, good: 2 };

export interface Running {
  job: Job;
  isInTouch: boolean;
}

/** A stopped starter is silent too, but the cause is known. */
const isExplained = ({ job, isInTouch }: Running) => isInTouch || job.stopped;
const headlineOf = (running: Running) => (isExplained(running) ? running.job.headline : OUT_OF_TOUCH);
const isFault = ({ tone }: JobSummary['headline']) => GRAVITY[tone] < GRAVITY.info;
const about = ({ id, name, headline }: JobSummary) => ({ job: id, name, ...headline, recommendation: null });

/** By nothing that changes from second to second, so that a list keeps still. */
export function byGravity(a: Running, b: Running): number {
  return GRAVITY[headlineOf(a).tone] - GRAVITY[headlineOf(b).tone] || b.job.startedAt - a.job.startedAt;
}

export function briefOf(running: Running): RunningJob {
  const { id, name, host, totals } = running.job;
  const { isInTouch } = running;
  return { id, name, host, headline: headlineOf(running), wallSeconds: totals.wallSeconds, isInTouch };
}

/** What can still be helped comes before what has failed. */
export function concernsOf(now: {
  running: Running[];
  waiting: JobSummary[];
  failed: JobSummary[];
  hosts: Host[];
}): Concern[] {
  const ofRunning = now.running
    .filter((running) => isFault(headlineOf(running)))
    .map(
      ({ job, isInTouch }): Concern =>
        isExplained({ job, isInTouch })
          ? { ...about(job), kind: 'held-back', recommendation: job.recommendation }
          : { ...about(job), ...OUT_OF_TOUCH, kind: 'out-of-touch' },
    );
  const lost = now.hosts.filter(({ state }) => state === 'contact-lost');
  return [
    ...ofRunning,
    ...lost.map(({ name }) => ({ kind: 'host-lost' as const, job: null, name, ...HOST_LOST, recommendation: null })),
    ...now.waiting
      .filter((job) => isFault(job.headline))
      .map((job) => ({ ...about(job), kind: 'never-fits' as const })),
    ...now.failed.map((job) => ({ ...about(job), kind: 'failed' as const })),
  ];
}
