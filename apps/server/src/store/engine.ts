// How DuckDB is set up.
import { totalmem } from 'node:os';
import { DuckDBInstance } from '@duckdb/node-api';
import { causeOf, quoted, type Transaction } from './transaction.ts';

export const STORE = 'store';
const MEMORY_MEGABYTES = 128;
const OUT_OF_MEMORY = /out of memory|failed to (pin|allocate)/i;

const SETTINGS = {
  memory_limit: `${MEMORY_MEGABYTES}MB`,
  // Each query then runs on the thread that asked. Handing a one-row commit to another costs more than the commit.
  threads: '1',
  // Commits wait for a checkpoint, so each should be brief.
  checkpoint_threshold: '4MB',
  autoinstall_known_extensions: 'false',
  autoload_known_extensions: 'false',
};

/** A checkpoint rewrites a table's last group of rows. At the usual size, a group of blocks would be gigabytes. */
export const attachSql = (file: string, name: string, isReadOnly = false) =>
  `ATTACH ${quoted(file)} AS ${name} (TYPE duckdb, ROW_GROUP_SIZE 4096${isReadOnly ? ', READ_ONLY' : ''})`;

export async function startEngine(file: string, isReadOnly = false): Promise<DuckDBInstance> {
  const instance = await DuckDBInstance.create(':memory:', { ...SETTINGS, temp_directory: `${file}.tmp` });
  const connection = await instance.connect();
  try {
    await connection.run(attachSql(file, STORE, isReadOnly)).finally(() => connection.closeSync());
    return instance;
  } catch (error) {
    instance.closeSync();
    throw error;
  }
}

/**
 * DuckDB holds thousands of rows at once, however large they are. Work that runs out of memory is done again with more,
 * up to half of the machine's. It does not get that at once, since the cache would fill it.
 */
export async function withEnoughMemory(connection: Transaction, work: () => Promise<void>): Promise<void> {
  const mostMegabytes = Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2e6;
  const allow = (megabytes: number) => connection.run(`SET memory_limit = '${megabytes}MB'`);
  let megabytes = MEMORY_MEGABYTES;
  try {
    for (;;) {
      try {
        return await work();
      } catch (error) {
        if (!OUT_OF_MEMORY.test(causeOf(error)) || megabytes >= mostMegabytes) throw error;
      }
      megabytes = Math.ceil(Math.min(4 * megabytes, mostMegabytes));
      await allow(megabytes);
    }
  } finally {
    if (megabytes > MEMORY_MEGABYTES) await allow(MEMORY_MEGABYTES);
  }
}
