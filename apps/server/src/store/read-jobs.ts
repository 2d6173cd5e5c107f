import type { SampleFrame, SavedAnalysis } from '@scansion/analysis';
import { type CallTree, type JobPage, type JobQuery, LIMITS, type Samples } from '@scansion/protocol';
import type { Reader } from './database.ts';
import type { JobHead, JobRecord, StoredState } from './records.ts';

const IS_ACTIVE = `state IN ('running', 'queued')`;
const HEAD = 'job_key AS key, id, owner, started_at AS startedAt';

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
export async function findHead(reader: Reader, idOrName: string): Promise<JobHead | undefined> {
  const order = 'id = $1 DESC, started_at DESC, job_key DESC';
  const sql = `SELECT ${HEAD} FROM jobs WHERE id = $1 OR name = $1 ORDER BY ${order} LIMIT 1`;
  return (await reader.read<JobHead>(sql, [idOrName]))[0];
}

/** The last run of this name that started before the job. */
export async function readPreviousId(
  reader: Reader,
  { key, startedAt }: JobHead,
  name: string,
): Promise<string | null> {
  const [row] = await reader.read<{ id: string }>(
    `SELECT id FROM jobs SEMI JOIN starters USING (job_key)
     WHERE name = $1 AND job_key != $2 AND (started_at < $3 OR (started_at = $3 AND job_key < $2))
     ORDER BY started_at DESC, job_key DESC LIMIT 1`,
    [name, key, startedAt],
  );
  return row?.id ?? null;
}

export function readActiveHeads(reader: Reader): Promise<JobHead[]> {
  return reader.read<JobHead>(`SELECT ${HEAD} FROM jobs WHERE ${IS_ACTIVE} ORDER BY job_key`);
}

export async function readLastJobKey(reader: Reader): Promise<number> {
  return (await reader.read<{ key: number | null }>('SELECT max(job_key) AS key FROM jobs'))[0]?.key ?? 0;
}

export async function readJob(reader: Reader, head: JobHead): Promise<StoredJob> {
  const [row] = await reader.read<{ state: string }>(
    'SELECT state FROM running_states WHERE job_key = $1 UNION ALL SELECT state FROM final_states WHERE job_key = $1',
    [head.key],
  );
  if (!row) throw new Error(`The store has no state for job ${head.id}`);
  return restoreJob(reader, head, JSON.parse(row.state));
}

/** The job with the starters that it had in this state. */
export async function restoreJob(reader: Reader, head: JobHead, state: StoredState): Promise<StoredJob> {
  const heads = await reader.read<{ key: number; offsetSeconds: number; identity: string }>(
    `SELECT starter_key AS key, offset_seconds AS offsetSeconds, identity FROM starters WHERE job_key = ?`,
    [head.key],
  );
  const { starters: progress, analysis, ...rest } = state;
  const starters = heads
    .sort((a, b) => a.key - b.key)
    .flatMap((starter) => {
      const reached = progress[starter.key];
      return reached ? [{ ...starter, identity: JSON.parse(starter.identity), ...reached }] : [];
    });
  if (starters.length === 0 && !rest.submission) throw new Error(`The store has no starter for job ${head.id}`);
  return { record: { ...head, ...rest, starters }, analysis };
}

/** All of them, or those that had a sample by a moment. */
export function readSeries(reader: Reader, jobKey: number, bySeconds?: number): Promise<Series[]> {
  const all = 'SELECT series_key AS key, metric, focus FROM series WHERE job_key = $1';
  if (bySeconds === undefined) return reader.read<Series>(all, [jobKey]);
  const sampled = 'SELECT series_key FROM samples WHERE job_key = $1 AND at_seconds <= $2';
  return reader.read<Series>(`${all} AND series_key IN (${sampled}) ORDER BY key`, [jobKey, bySeconds]);
}

export async function readCallTree(reader: Reader, jobKey: number, profile: string): Promise<CallTree | undefined> {
  const sql = 'SELECT tree FROM call_trees WHERE job_key = ? AND profile = ? LIMIT 1';
  const [row] = await reader.read<{ tree: string }>(sql, [jobKey, profile]);
  return row && JSON.parse(row.tree);
}

/** The samples from this time on, as their frames carried them, oldest first. */
export async function readSampleFrames(reader: Reader, record: JobRecord, fromSeconds: number): Promise<SampleFrame[]> {
  const rows = await reader.read<{
    starterKey: number;
    atSeconds: number;
    metric: string;
    focus: string;
    value: number;
  }>(
    `SELECT starter_key AS starterKey, at_seconds AS atSeconds, metric, focus, value
     FROM samples JOIN series USING (job_key, series_key)
     WHERE job_key = ? AND at_seconds >= ? ORDER BY at_seconds, starter_key, samples.rowid`,
    [record.key, fromSeconds],
  );
  const frames: (SampleFrame & { samples: Samples })[] = [];
  for (const { starterKey, atSeconds, metric, focus, value } of rows) {
    const { starter = '', host = '' } = record.starters[starterKey]?.identity ?? {};
    let frame = frames.at(-1);
    if (frame?.starter !== starter || frame.atSeconds !== atSeconds) {
      frame = { starter, host, atSeconds, samples: {} };
      frames.push(frame);
    }
    frame.samples[focus] = Object.assign(frame.samples[focus] ?? {}, { [metric]: value });
  }
  return frames;
}

/** Running jobs first, then queued ones, then the newest. */
export async function readPage(reader: Reader, { search, state, page, namesOnly }: JobQuery): Promise<JobPage> {
  const searched = namesOnly ? 'lower(id || chr(10) || name)' : 'search_text';
  const matching = `FROM jobs WHERE contains(${searched}, $1) AND ($2 = '' OR state = $2)`;
  const filter = [search.trim().toLowerCase(), state ?? ''];
  const rows = await reader.read<{ summary: string }>(
    `SELECT summary ${matching} 
     ORDER BY state = 'running' DESC, state = 'queued' DESC, started_at DESC, job_key DESC LIMIT $3 OFFSET $4`,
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
