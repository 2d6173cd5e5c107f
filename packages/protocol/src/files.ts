// The files that travel with a submitted job.
import type { JobFiles, JobSpec } from './answers/submissions.ts';
import { sharesFiles } from './launchers.ts';
import { format, formatBytes } from './units.ts';

/** Whether the job runs in a new folder, which holds only what was sent. */
export function runsInScratch({ directory, send, fetch }: Pick<JobSpec, 'directory' | 'send' | 'fetch'>, on: string) {
  return directory === null && (send !== undefined || fetch !== undefined || !sharesFiles(on));
}

export function describeProgress({ doneBytes, totalBytes }: { doneBytes: number; totalBytes: number }): string {
  return `${format(doneBytes / (totalBytes || 1), 'share')} of ${formatBytes(totalBytes)}`;
}

/** What a user must know of the files that were to come back. Undefined if they all did, or none were to. */
export function describeShortFetch(id: string, { fetched }: JobFiles): string | undefined {
  if (fetched?.state === 'failed') return `Its files were not fetched. ${fetched.problem}`;
  if (fetched?.state === 'kept')
    return `The server keeps its files. ${fetched.problem ?? ''} Get them with: scansion fetch ${id}${fetched.problem ? ' --to FOLDER' : ''}`.replace(
      / +/g,
      ' ',
    );
  const missing = fetched?.missing.join(', ');
  return missing
    ? `It left nothing to fetch at ${missing}.${missing.includes('*') ? ' A path takes no pattern: name a folder.' : ''}`
    : undefined;
}
