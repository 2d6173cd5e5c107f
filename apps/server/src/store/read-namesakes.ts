// Runs that share a name. They are runs of one job if a person chose the name, or if they run the same program.
import { jobKeyOf } from '@scansion/pool/needs';
import { type Job, type JobIdentity, type JobSummary, RERUN_LABELS, sweepOf } from '@scansion/protocol';
import { endedAt } from './read-recent.ts';
import type { JobHead } from './records.ts';
import { marks, type Reader } from './transaction.ts';

/** How far back a run is looked for, among those of its name and among all. */
const MOST_OF_A_NAME = 200;
const MOST_RUNS = 2000;
const MOST_RERUNS = 10;

/** Newest first. `runs` selects rows of `jobs`. */
async function readRuns(reader: Reader, runs: string, values: (string | number)[]) {
  const rows = await reader.read<{ summary: string; identity: string | null }>(
    `SELECT any_value(summary) AS summary, arg_min(identity, starter_key) AS identity
     FROM (${runs}) LEFT JOIN starters USING (job_key) GROUP BY job_key ORDER BY any_value(started_at) DESC, job_key DESC`,
    values,
  );
  return rows.map((row) => {
    const job: JobSummary = JSON.parse(row.summary);
    const { directory = '', processor }: Partial<JobIdentity> = JSON.parse(row.identity ?? '{}');
    return { job, processor, key: jobKeyOf({ ...job, directory }) };
  });
}

/** The last run of the same job that started before this one. */
export async function readPreviousId(reader: Reader, { key, startedAt }: JobHead, job: Job): Promise<string | null> {
  const earlier = await readRuns(
    reader,
    `SELECT * FROM jobs SEMI JOIN starters USING (job_key)
     WHERE name = $1 AND job_key != $2 AND (started_at < $3 OR (started_at = $3 AND job_key < $2))
     ORDER BY started_at DESC, job_key DESC LIMIT ${MOST_OF_A_NAME}`,
    [job.name, key, startedAt],
  );
  const wanted = jobKeyOf(job);
  return earlier.find((run) => run.key === wanted)?.job.id ?? null;
}

/** The jobs that failed since then and have not been run again, the latest failure first. */
export async function readStandingFailures(reader: Reader, sinceAt: number): Promise<JobSummary[]> {
  const runs = await readRuns(
    reader,
    `SELECT * FROM jobs
     JOIN (SELECT name, min(started_at) AS first_at FROM jobs WHERE state = 'failed' AND closed_at >= ? GROUP BY name)
     USING (name) WHERE started_at >= first_at
     QUALIFY row_number() OVER (PARTITION BY name ORDER BY started_at DESC, job_key DESC) <= ${MOST_OF_A_NAME}
     ORDER BY started_at DESC LIMIT ${MOST_RUNS}`,
    [sinceAt],
  );
  const latest = new Map(runs.toReversed().map(({ key, job }) => [key, job]));
  return [...latest.values()]
    .filter((job) => job.state === 'failed' && endedAt(job) >= sinceAt)
    .sort((a, b) => endedAt(b) - endedAt(a));
}

/** The runs of a name up to this one that succeeded on its kind of processor, oldest first. */
export async function readLikeRuns(reader: Reader, { key, id }: JobHead, name: string): Promise<JobSummary[]> {
  const runs = await readRuns(
    reader,
    `SELECT * FROM jobs WHERE name = $1 AND state = 'succeeded' AND started_at <= (SELECT started_at FROM jobs WHERE job_key = $2)
     ORDER BY started_at DESC, job_key DESC LIMIT ${MOST_RUNS}`,
    [name, key],
  );
  const own = runs.find(({ job }) => job.id === id);
  return runs.flatMap(({ job, processor }) => (processor === own?.processor && !sweepOf(job) ? job : [])).reverse();
}

/** `condition` selects rows of `jobs`. The newest first, each with the run that it repeats. */
async function readRerunsWhere(reader: Reader, condition: string, values: string[], most: number) {
  const reruns = await readRuns(
    reader,
    `SELECT * FROM jobs WHERE ${condition} ORDER BY job_key DESC LIMIT ${most}`,
    values,
  );
  const ids = reruns.map(({ job }) => job.labels[RERUN_LABELS.of] ?? '');
  const repeated = ids.length > 0 ? await readRuns(reader, `SELECT * FROM jobs WHERE id IN (${marks(ids)})`, ids) : [];
  const byId = new Map(repeated.map((run) => [run.job.id, run]));
  return reruns.flatMap(({ job: after }, at) => {
    const before = byId.get(ids[at] ?? '');
    return before ? { before: before.job, after, key: before.key } : [];
  });
}

export function readReruns(reader: Reader, name: string) {
  return readRerunsWhere(reader, 'name = ? AND contains(search_text, ?)', [name, `\n${RERUN_LABELS.of}=`], MOST_RERUNS);
}

/** The latest reruns that tried a fix, of all jobs. */
export function readTriedFixes(reader: Reader) {
  return readRerunsWhere(reader, 'contains(search_text, ?)', [`\n${RERUN_LABELS.rule}=`], MOST_RUNS);
}
