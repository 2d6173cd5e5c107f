import type { JobState, Match, MatchEntry } from '@scansion/protocol';
import type { Reader } from './transaction.ts';

/** The latest, or the latest by a time. */
export async function readMatch(reader: Reader, jobKey: number, byAt = Number.MAX_SAFE_INTEGER): Promise<Match | null> {
  const sql = 'SELECT match FROM matches WHERE job_key = ? AND matched_at <= ? ORDER BY rowid DESC LIMIT 1';
  const [row] = await reader.read<{ match: string }>(sql, [jobKey, byAt]);
  return row ? JSON.parse(row.match) : null;
}

export async function readLatestMatches(reader: Reader, count: number): Promise<MatchEntry[]> {
  const rows = await reader.read<{ entry: string; state: JobState }>(
    `SELECT entry, state FROM (SELECT job_key, entry, rowid AS place FROM matches
       WHERE NOT contains(entry, '"chosen":null') ORDER BY rowid DESC LIMIT ?)
     JOIN jobs USING (job_key) ORDER BY place DESC`,
    [count],
  );
  return rows.map(({ entry, state }) => ({ ...JSON.parse(entry), state }));
}
