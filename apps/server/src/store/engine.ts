// How DuckDB is set up.
import { DuckDBInstance } from '@duckdb/node-api';
import { quoted } from './transaction.ts';

export const STORE = 'store';

const SETTINGS = {
  memory_limit: '128MB',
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
