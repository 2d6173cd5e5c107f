import { call } from '@scansion/client/api';
import { columns, print, printJson } from '@scansion/client/terminal';
import { format, formatCpuTime, type JobSummary, LIMITS } from '@scansion/protocol';
import { differencesOf } from '../run-differences.ts';

const UNKNOWN = format(null, 'seconds');
const WIDTHS = { name: 30, differences: 50 };

const within = (width: number, text = '') => (text.length > width ? `${text.slice(0, width - 1)}…` : text);

/** In local time, as `12-29 14:05:09`. Swedish dates are written as ISO's are. */
const formatStart = (at: number) => new Date(at).toLocaleString('sv').slice(5);

export function describeState(job: JobSummary): string {
  if (job.stopped) return 'stopped';
  if (job.paused && job.state === 'running') return 'paused';
  return job.state === 'failed' ? `failed (${job.exitCode})` : job.state;
}

export async function listJobs(search = '', options: { state?: string; limit?: number; json?: boolean }) {
  const { state, json, limit = json ? Infinity : LIMITS.jobsPerPage } = options;
  // By id, since a job that starts or ends meanwhile moves the others between pages.
  const found = new Map<string, JobSummary>();
  let total = 1;
  for (let page = 1; (page - 1) * LIMITS.jobsPerPage < Math.min(limit, total); page++) {
    const answer = await call('GET', ['jobs'], { search, page, ...(state && { state }) });
    for (const job of answer.jobs) found.set(job.id, job);
    total = answer.total;
  }
  const jobs = [...found.values()].slice(0, limit);
  if (json) return printJson(jobs);
  if (jobs.length === 0)
    return print(search || state ? 'No job matches.' : 'No jobs yet. Try: scansion run -- COMMAND');
  const differences = differencesOf(jobs);
  const ifAnyDiffer = (cell: string) => (differences.some(Boolean) ? [cell] : []);
  const rows = jobs.map((job, at) => [
    job.sweep ?? job.id,
    within(WIDTHS.name, job.name),
    ...ifAnyDiffer(within(WIDTHS.differences, differences[at])),
    describeState(job),
    ...(job.state === 'queued'
      ? [UNKNOWN, UNKNOWN, UNKNOWN]
      : [formatStart(job.startedAt), format(job.totals.wallSeconds, 'seconds'), formatCpuTime(job.totals)]),
    format(job.totals.peakMemoryBytes, 'bytes'),
    job.headline.text,
  ]);
  const head = ['ID', 'NAME', ...ifAnyDiffer('RUN'), 'STATE', 'STARTED', 'TIME', 'CPU', 'MEMORY', 'VERDICT'];
  print(...columns([head, ...rows]));
  if (total > jobs.length) print(`${total - jobs.length} more. Search, or raise --limit.`);
}
