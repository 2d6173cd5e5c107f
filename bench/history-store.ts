// Looks into, and fills, the store of a server that is stopped.

import { addressOf } from '../apps/server/src/samples/address.ts';
import { openStore } from '../apps/server/src/store/open.ts';
import type { Transaction } from '../apps/server/src/store/transaction.ts';

interface Column {
  table: string;
  name: string;
  type: string;
}

/** The work gets the columns of each table that holds a part of a job. */
async function inStore<Result>(
  home: string,
  work: (store: Transaction, tables: Map<string, Column[]>) => Promise<Result>,
) {
  const database = await openStore(home);
  const columns = await database.read<Column>(
    `SELECT table_name AS "table", column_name AS name, data_type AS type FROM duckdb_columns()
     WHERE table_name IN (SELECT table_name FROM duckdb_columns() WHERE column_name = 'job_key')`,
  );
  const tables = new Map(columns.map(({ table }) => [table, columns.filter((column) => column.table === table)]));
  return database.write((store) => work(store, tables)).finally(() => database.close());
}

/** Of every row of every job, before DuckDB's own compression; and of the packed samples alone. */
export function weighJobs(home: string): Promise<{ allBytes: number; sampleBytes: number }> {
  return inStore(home, async (store, tables) => {
    const sum = async (table: string, bytes: string) =>
      (await store.read<{ sum: number | null }>(`SELECT sum(${bytes})::DOUBLE AS sum FROM ${table}`))[0]?.sum ?? 0;
    const bytesOf = ({ name, type }: Column) =>
      ({ BLOB: `octet_length("${name}")`, VARCHAR: `strlen("${name}")`, INTEGER: '4' })[type] ?? '8';
    let allBytes = 0;
    for (const [table, columns] of tables) for (const column of columns) allBytes += await sum(table, bytesOf(column));
    return { allBytes, sampleBytes: await sum('blocks', 'octet_length(samples)') };
  });
}

/** Adds copies of the first `jobCount` jobs, each with a key, an id, a name and a time of its own. */
export async function copyJobs(home: string, jobCount: number, copies: number): Promise<void> {
  const STEP = 500;
  for (let done = 0; done < copies; done += STEP) {
    await inStore(home, async (store, tables) => {
      const [{ last = 0 } = {}] = await store.read<{ last: number }>('SELECT max(job_key) AS last FROM jobs');
      const shift = `(${last} + copy * ${jobCount})`;
      const changes: Record<string, string> = {
        job_key: `job_key + ${shift}`,
        address: `address + ${shift} * ${addressOf(1, 0)}`,
        started_at: `started_at + ${shift}`,
        'jobs.id': `id || '-' || ${shift}`,
        'jobs.name': `name || '-' || ${shift} % 997`,
        'jobs.search_text': `${shift} || search_text`,
        'jobs.summary': `replace(summary, '"id":"' || id, '"id":"' || id || '-' || ${shift})`,
      };
      for (const [table, columns] of tables) {
        const values = columns.map(({ name }) => changes[name] ?? changes[`${table}.${name}`] ?? `"${name}"`);
        await store.run(
          `INSERT INTO ${table} SELECT ${values} FROM ${table}, range(${Math.min(STEP, copies - done)}) AS copies(copy)
           WHERE job_key <= ${jobCount} ORDER BY 1`,
        );
      }
    });
  }
}
