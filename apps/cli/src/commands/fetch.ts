import { mkdirSync } from 'node:fs';
import { getJob } from '@scansion/client/api';
import { print, tell } from '@scansion/client/terminal';
import { attempt } from '@scansion/procfs';
import { describeShortFetch, isActive, type Job, Refusal } from '@scansion/protocol';

async function land(job: Job, directory: string): Promise<string[]> {
  const missing = await (await import('../job-files.ts')).fetchFiles(job, directory);
  if (missing.length > 0) tell(`Job ${job.id} left nothing to fetch at ${missing.join(', ')}.`);
  return (job.submission?.spec.fetch ?? []).filter((path) => !missing.includes(path));
}

export async function fetchCommand(name: string, { to = '.' }: { to?: string }): Promise<void> {
  const job = await getJob(name);
  const { files, spec } = job.submission ?? {};
  const refuse = (why: string) => new Refusal('conflict', `Job ${job.id} has nothing to fetch. ${why}`);
  if (!files || !spec?.fetch) throw refuse('Next time, submit it with --fetch PATH.');
  if (isActive(job)) throw refuse(`It has not ended. Wait for it with: scansion wait ${job.id}`);
  if (files.fetched?.state === 'landed') throw refuse('Its files have been put in place already.');
  if (files.fetched?.state !== 'kept') throw refuse(files.fetched?.problem ?? job.headline.text);
  attempt(() => mkdirSync(to, { recursive: true }));
  print(...(await land(job, to)));
}

/** For whoever has waited for a job. In the directory that it was submitted from, kept files are put in place. Says whether all is well. */
export async function settleFiles(job: Job): Promise<boolean> {
  const files = job.submission?.files;
  if (!files?.fetched) return true;
  const { state, problem } = files.fetched;
  if (state === 'kept' && !problem && files.directory === attempt(() => process.cwd()))
    return land(job, '.').then(() => true);
  const words = describeShortFetch(job.id, files);
  if (words) tell(`Job ${job.id}: ${words}`);
  return problem === null;
}
