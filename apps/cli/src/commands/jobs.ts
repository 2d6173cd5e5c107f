import { format, type JobPage, type JobSummary, LIMITS } from '@scansion/protocol';
import { call } from '../api.ts';
import { columns, print, printJson } from '../terminal.ts';

const NAME_WIDTH = 30;

export function describeState(job: JobSummary): string {
  if (job.paused && job.state === 'running') return 'paused';
  return job.state === 'failed' ? `failed (${job.exitCode})` : job.state;
}

export async function listJobs(search = '', options: { state?: string; limit?: number; json?: boolean }) {
  const { state, json, limit = json ? Infinity : LIMITS.jobsPerPage } = options;
  // By id, since a job that starts or ends meanwhile moves the others between pages.
  const found = new Map<string, JobSummary>();
  let total = 1;
  for (let page = 1; (page - 1) * LIMITS.jobsPerPage < Math.min(limit, total); page++) {
    const query = new URLSearchParams({ search, page: String(page), ...(state && { state }) });
    const answer = await call<JobPage>('GET', `/jobs?${query}`);
    for (const job of answer.jobs) found.set(job.id, job);
    total = answer.total;
  }
  const jobs = [...found.values()].slice(0, limit);
  if (json) return printJson(jobs);
  if (jobs.length === 0)
    return print(search || state ? 'No job matches.' : 'No jobs yet. Try: scansion run -- COMMAND');
  const rows = jobs.map((job) => [
    job.id,
    job.name.length > NAME_WIDTH ? `${job.name.slice(0, NAME_WIDTH - 1)}…` : job.name,
    describeState(job),
    format(job.totals.wallSeconds, 'seconds'),
    format(job.totals.cpuSeconds, 'seconds'),
    format(job.totals.peakMemoryBytes, 'bytes'),
    job.headline.text,
  ]);
  print(...columns([['ID', 'NAME', 'STATE', 'TIME', 'CPU', 'MEMORY', 'VERDICT'], ...rows]));
  if (total > jobs.length) print(`${total - jobs.length} more. Search, or raise --limit.`);
}
