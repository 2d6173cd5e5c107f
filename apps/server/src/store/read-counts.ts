import { statSync } from 'node:fs';
import type { Reader } from './database.ts';

async function countBy(reader: Reader, table: string, expression: string): Promise<Map<string, number>> {
  const sql = `SELECT ${expression} AS kind, count(*)::DOUBLE AS count FROM ${table} GROUP BY ALL`;
  return new Map((await reader.read<{ kind: string; count: number }>(sql)).map(({ kind, count }) => [kind, count]));
}

/** By state. */
export const countJobs = (reader: Reader) => countBy(reader, 'jobs', 'state');

/** By verdict. A quote inside a JSON string is escaped, so only the key itself can match. */
export const countActions = (reader: Reader) =>
  countBy(reader, 'actions', `regexp_extract(action, '"verdict":"([a-z-]+)"', 1)`);

/** With its write-ahead log. */
export async function readStoreBytes(reader: Reader): Promise<number> {
  const [row] = await reader.read<{ path: string }>('SELECT path FROM duckdb_databases() WHERE NOT internal');
  const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  return row ? sizeOf(row.path) + sizeOf(`${row.path}.wal`) : 0;
}
