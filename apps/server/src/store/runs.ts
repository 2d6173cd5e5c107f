// The history that job models learn from. A row stands alone, so it outlives its job's other rows.
import { type Keys, LIKENESSES, MOST_RUNS, type Run } from '@scansion/pool/needs';
import type { JobState } from '@scansion/protocol';
import { HEAD } from './read-jobs.ts';
import type { JobHead } from './records.ts';
import { marks, type Reader, type Transaction } from './transaction.ts';

/** In the table's order. */
const KEY_COLUMNS: Required<Keys> = {
  command: 'command_key',
  words: 'words_key',
  namedProgram: 'named_program_key',
  program: 'program_key',
  name: 'name_key',
};

/** A job that taught nothing has a row with no keys and no run, so that it is not looked at again. */
export interface RunRow {
  head: JobHead;
  state: JobState;
  run: Run | undefined;
}

/** Replaces what the same jobs had. Of two rows for one job, the later wins. */
export async function writeRuns(transaction: Transaction, rows: RunRow[]): Promise<void> {
  const byJob = new Map(rows.map((row) => [row.head.key, row]));
  const jobKeys = [...byJob.keys()];
  await transaction.run(`DELETE FROM runs WHERE job_key IN (${marks(jobKeys)})`, jobKeys);
  const cells = [...byJob.values()].map(({ head, state, run }) => {
    const keys = (Object.keys(KEY_COLUMNS) as (keyof Keys)[]).map((likeness) => run?.keys[likeness] ?? null);
    return [head.key, state, head.startedAt, ...keys, run ? JSON.stringify(run) : null];
  });
  await transaction.append('runs', cells);
}

/** For each way of being alike, the newest runs that started before this time. Newest first. */
export async function readSimilarRuns(reader: Reader, keys: Keys, beforeAt = Number.MAX_SAFE_INTEGER): Promise<Run[]> {
  const known = LIKENESSES.filter((likeness) => keys[likeness] !== undefined);
  const newest = known.map(
    (likeness, at) =>
      `(SELECT job_key FROM runs WHERE ${KEY_COLUMNS[likeness]} = $${at + 2} AND started_at < $1
        ORDER BY started_at DESC LIMIT ${MOST_RUNS})`,
  );
  const rows = await reader.read<{ run: string }>(
    `SELECT run FROM runs WHERE job_key IN (${newest.join(' UNION ALL ')}) ORDER BY started_at DESC, job_key DESC`,
    [beforeAt, ...known.map((likeness) => keys[likeness] ?? null)],
  );
  return rows.map((row) => JSON.parse(row.run));
}

/** The ended jobs that have no row, or one from when they were lost. Newest first. */
export function readUnrecordedHeads(reader: Reader): Promise<JobHead[]> {
  return reader.read<JobHead>(
    `SELECT ${HEAD} FROM jobs ANTI JOIN runs USING (job_key, state)
     WHERE state NOT IN ('queued', 'running') ORDER BY job_key DESC`,
  );
}
