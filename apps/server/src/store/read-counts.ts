import type { Reader } from './transaction.ts';

async function countBy(reader: Reader, table: string, expression: string): Promise<Map<string, number>> {
  const sql = `SELECT ${expression} AS kind, count(*)::DOUBLE AS count FROM ${table} GROUP BY ALL`;
  return new Map((await reader.read<{ kind: string; count: number }>(sql)).map(({ kind, count }) => [kind, count]));
}

/** By state. */
export const countJobs = (reader: Reader) => countBy(reader, 'jobs', 'state');

/** By verdict. A quote inside a JSON string is escaped, so only the key itself can match. */
export const countActions = (reader: Reader) =>
  countBy(reader, 'actions', `regexp_extract(action, '"verdict":"([a-z-]+)"', 1)`);
