import type { SavedAnalysis } from '@scansion/analysis';
import {
  type CallTree,
  type JobPage,
  type JobQuery,
  type JobSummary,
  LIMITS,
  listsSweepRuns,
  SWEEP_LIMITS,
} from '@scansion/protocol';
import {
  CHECKPOINT_KEY,
  type JobHead,
  type JobRecord,
  newStarter,
  type StarterHead,
  type StoredState,
  unpackState,
} from './records.ts';
import type { Reader } from './transaction.ts';

/** A name that was taken from a job's script is part of its command, and is hidden with it. */
const SHOWN_NAME =
  'lower(CASE WHEN job_key IN (SELECT job_key FROM script_names) THEN id ELSE id || chr(10) || name END)';
const EARLIER_SWEEP_RUNS = 'SELECT job_key FROM sweep_runs QUALIFY job_key < max(job_key) OVER (PARTITION BY sweep)';
export const HEAD = 'job_key AS key, id, owner, started_at AS startedAt';

export interface StoredJob {
  record: JobRecord;
  analysis: SavedAnalysis;
}

export interface Series {
  key: number;
  metric: string;
  focus: string;
}

export async function readHead(reader: Reader, id: string): Promise<JobHead | undefined> {
  return (await reader.read<JobHead>(`SELECT ${HEAD} FROM jobs WHERE id = ?`, [id]))[0];
}

/** The job with this id, or else the latest run with this name. */
export async function findHead(reader: Reader, idOrName: string, owner?: string): Promise<JobHead | undefined> {
  const order = 'id = $1 DESC, started_at DESC, job_key DESC';
  const sql = `SELECT ${HEAD} FROM jobs WHERE (id = $1 OR name = $1) AND ($2 = '' OR owner = $2) ORDER BY ${order} LIMIT 1`;
  return (await reader.read<JobHead>(sql, [idOrName, owner ?? '']))[0];
}

export function readHeadsIn(reader: Reader, state: 'queued' | 'running'): Promise<JobHead[]> {
  return reader.read<JobHead>(`SELECT ${HEAD} FROM jobs WHERE state = ? ORDER BY job_key`, [state]);
}

/** What was learned from a job can outlast it. */
export async function readLastJobKey(reader: Reader): Promise<number> {
  const sql = 'SELECT greatest((SELECT max(job_key) FROM jobs), (SELECT max(job_key) FROM runs)) AS key';
  return (await reader.read<{ key: number | null }>(sql))[0]?.key ?? 0;
}

/** A job that has ended. One that has not is given as of its last checkpoint. */
export async function readJob(reader: Reader, head: JobHead): Promise<StoredJob> {
  const [row] = await reader.read<{ final: Uint8Array | null; checkpoint: string | null }>(
    `SELECT (SELECT state FROM final_states WHERE job_key = $1) AS final,
            (SELECT arg_max(changes, place) FROM journal WHERE job_key = $1 AND starter_key = $2) AS checkpoint`,
    [head.key, CHECKPOINT_KEY],
  );
  if (row?.final) return restoreJob(reader, head, unpackState(row.final));
  if (row?.checkpoint) return restoreJob(reader, head, JSON.parse(row.checkpoint).state);
  throw new Error(`The store has no state for job ${head.id}`);
}

/** In the order of their keys. */
export async function readStarterHeads(reader: Reader, jobKey: number): Promise<StarterHead[]> {
  const rows = await reader.read<{ key: number; offsetSeconds: number; identity: string }>(
    'SELECT starter_key AS key, offset_seconds AS offsetSeconds, identity FROM starters WHERE job_key = ?',
    [jobKey],
  );
  return rows.sort((a, b) => a.key - b.key).map((row) => ({ ...row, identity: JSON.parse(row.identity) }));
}

/** The job with the starters that it had in this state. */
export async function restoreJob(reader: Reader, head: JobHead, state: StoredState): Promise<StoredJob> {
  const { starters: progress, analysis, ...rest } = state;
  const starters = (progress.length > 0 ? await readStarterHeads(reader, head.key) : []).flatMap((starter) => {
    const reached = progress[starter.key];
    return reached ? [Object.assign(newStarter(starter), reached)] : [];
  });
  if (starters.length === 0 && !rest.submission) throw new Error(`The store has no starter for job ${head.id}`);
  return { record: { starters, ...head, ...rest }, analysis };
}

/** All of them in the order of their keys, or those that had a sample by a moment. */
export function readSeries(reader: Reader, jobKey: number, bySeconds = Number.MAX_SAFE_INTEGER): Promise<Series[]> {
  const sql =
    'SELECT series_key AS key, metric, focus FROM series WHERE job_key = ? AND first_seconds <= ? ORDER BY key';
  return reader.read<Series>(sql, [jobKey, bySeconds]);
}

export async function readCallTree(reader: Reader, jobKey: number, profile: string): Promise<CallTree | undefined> {
  const sql = 'SELECT tree FROM call_trees WHERE job_key = ? AND profile = ? LIMIT 1';
  const [row] = await reader.read<{ tree: string }>(sql, [jobKey, profile]);
  return row && JSON.parse(row.tree);
}

/** Those that have every term of the search: running jobs first, then queued ones, then the newest. */
export async function readPage(reader: Reader, { search, state, page, namesOnly, owner }: JobQuery): Promise<JobPage> {
  const searched = namesOnly ? SHOWN_NAME : 'search_text';
  const terms = [...new Set(search.toLowerCase().match(/\S+/g))];
  const conditions = [...terms.map(() => `contains(${searched}, ?)`), state ? 'state = ?' : 'true'];
  if (owner !== undefined) conditions.push('owner = ?');
  else if (!listsSweepRuns(search)) conditions.push(`job_key NOT IN (${EARLIER_SWEEP_RUNS})`);
  const matching = `FROM jobs WHERE ${conditions.join(' AND ')}`;
  const filter = [...terms, ...[state, owner].filter((value) => value !== undefined)];
  const rows = await reader.read<{ summary: string }>(
    `SELECT summary ${matching}
     ORDER BY state = 'running' DESC, state = 'queued' DESC, started_at DESC, job_key DESC LIMIT ? OFFSET ?`,
    [...filter, LIMITS.jobsPerPage, (page - 1) * LIMITS.jobsPerPage],
  );
  const [count] = await reader.read<{ total: number }>(`SELECT count(*)::INTEGER AS total ${matching}`, filter);
  return { jobs: rows.map((row) => JSON.parse(row.summary)), total: count?.total ?? 0 };
}

/** Newest first. */
export async function readLastStartedIds(reader: Reader, count: number): Promise<string[]> {
  const sql = 'SELECT id FROM jobs SEMI JOIN starters USING (job_key) ORDER BY started_at DESC, job_key DESC LIMIT ?';
  return (await reader.read<{ id: string }>(sql, [count])).map(({ id }) => id);
}

/** Oldest first. */
export async function readSweepRuns(reader: Reader, sweep: string): Promise<JobSummary[]> {
  const sql =
    'SELECT summary FROM jobs WHERE job_key IN (SELECT job_key FROM sweep_runs WHERE sweep = ?) ORDER BY job_key LIMIT ?';
  return (await reader.read<{ summary: string }>(sql, [sweep, 2 * SWEEP_LIMITS.runs])).map(({ summary }) =>
    JSON.parse(summary),
  );
}
