// The small tables that hold one JSON value for each name.
import type { Database } from './database.ts';

const COLUMNS = { hosts: 'state', benchmarks: 'definition', node_scores: 'results', offers: 'terms' } as const;
type Table = keyof typeof COLUMNS;

export async function readNamed<Value>(database: Database, table: Table): Promise<Map<string, Value>> {
  const sql = `SELECT name, ${COLUMNS[table]} AS json FROM ${table} ORDER BY name`;
  const rows = await database.read<{ name: string; json: string }>(sql);
  return new Map(rows.map(({ name, json }) => [name, JSON.parse(json)]));
}

/** With no value, it removes the row. */
export function writeNamed(database: Database, table: Table, name: string, value?: object): Promise<void> {
  const rows = value ? [[name, JSON.stringify(value)]] : [];
  return database.write(async (transaction) => {
    await transaction.run(`DELETE FROM ${table} WHERE name = ?`, [name]);
    await transaction.append(table, rows);
  });
}
