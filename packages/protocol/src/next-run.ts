// Commands that are suggested for a job's next run. Runs are paired, compared and learned from by name and labels,
// so a suggestion that dropped them would start a history of its own.
import type { JobSummary } from './answers/jobs.ts';
import { formatCommand } from './units.ts';

type Named = Pick<JobSummary, 'name' | 'labels'>;

function namingFlags({ name, labels }: Named): string[] {
  return ['--name', name, ...Object.entries(labels).flatMap(([key, value]) => ['--label', `${key}=${value}`])];
}

/** The whole command line that runs the job again, with these flags. */
export function commandToRunAgain(job: Named & Pick<JobSummary, 'command'>, flags: string[] = []): string {
  return formatCommand(['scansion', 'run', ...namingFlags(job), ...flags, '--', ...job.command]);
}

/** Gives the job's name and labels to each `scansion run` command line that a text suggests. */
export function withNaming(text: string, job: Named): string {
  return text.replace(/\bscansion run(?= --)/g, () => formatCommand(['scansion', 'run', ...namingFlags(job)]));
}
