// A job's samples as a file, a row each, in the order in which they arrived.
import { METRICS } from '@scansion/protocol';
import { quoted, type Transaction } from '../store/transaction.ts';
import type { LoggedJob } from './logged-job.ts';
import { readSampledEntries, seriesOf } from './read-log.ts';
import { impliedZerosOf, rowWithZeros } from './zeros.ts';

export type TableFormat = 'csv' | 'parquet';

/** A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
const asText = (cell: string) => String.raw`regexp_replace(${cell}, '^(\s*[=+@-]|[\t\r\n])', '''\1')`;

const FORMATS = {
  csv: {
    text: asText,
    time: (time: string) => `strftime(${time}, '%Y-%m-%dT%H:%M:%S.%gZ')`,
    options: 'FORMAT csv, HEADER',
  },
  parquet: {
    text: (cell: string) => cell,
    time: (time: string) => `make_timestamptz(epoch_us(${time}))`,
    options: 'FORMAT parquet, COMPRESSION zstd',
  },
};

const UNITS = Object.entries(METRICS).map(([metric, { unit }]) => `(${quoted(metric)}, ${quoted(unit)})`);

/** DuckDB gets a row for each frame, which it spills to disk at need. It neither sorts nor joins them. */
export async function copySamples(
  connection: Transaction,
  { head: { key, id, startedAt }, job, sampleLog }: LoggedJob,
  format: TableFormat,
  file: string,
  left: AbortSignal,
): Promise<void> {
  const { text, time, options } = FORMATS[format];
  const ofSeries = `FROM series LEFT JOIN (VALUES ${UNITS}) AS units(metric, unit) USING (metric) WHERE job_key = ${key}`;
  const lists: Record<string, string> = {
    hosts: `list(${text("json_extract_string(identity, '$.host')")} ORDER BY starter_key) FROM starters WHERE job_key = ${key}`,
    foci: `list(focus ORDER BY series_key) ${ofSeries}`,
    metrics: `list(metric ORDER BY series_key) ${ofSeries}`,
    units: `list(unit ORDER BY series_key) ${ofSeries}`,
  };
  await connection.run(
    'CREATE OR REPLACE TEMP TABLE exported (starter_key INTEGER, at_seconds DOUBLE, keys VARCHAR, numbers VARCHAR)',
  );
  try {
    const implied = impliedZerosOf(await seriesOf(connection, sampleLog));
    for await (const entries of readSampledEntries(connection, sampleLog)) {
      left.throwIfAborted();
      const rows = entries.flatMap(({ starterKey, atSeconds, samples }) => {
        if (!samples) return [];
        const { seriesKeys, values } = rowWithZeros(samples, implied);
        return [[starterKey, atSeconds, JSON.stringify(seriesKeys), JSON.stringify(values)]];
      });
      await connection.append('exported', rows);
    }
    for (const [list, query] of Object.entries(lists)) await connection.run(`SET VARIABLE ${list} = (SELECT ${query})`);
    const lookUp = (list: string, index: string) => `(getvariable('${list}')::VARCHAR[])[${index} + 1]`;
    await connection.run(
      `COPY (SELECT ${text('?::VARCHAR')} AS job, ${text('?::VARCHAR')} AS name, ${lookUp('hosts', 'starter_key')} AS host,
                    ${time(`epoch_ms(round(${startedAt} + at_seconds * 1000)::BIGINT)`)} AS time,
                    round(at_seconds, 4) AS seconds, ${lookUp('foci', 'series_key')} AS focus,
                    ${lookUp('metrics', 'series_key')} AS metric, value, ${lookUp('units', 'series_key')} AS unit
             FROM (SELECT starter_key, at_seconds, unnest(keys::INTEGER[]) AS series_key, unnest(numbers::DOUBLE[]) AS value
                   FROM exported))
       TO ${quoted(file)} (${options}, USE_TMP_FILE false)`,
      [id, job.name],
    );
  } finally {
    await connection.run('DROP TABLE exported');
  }
}
