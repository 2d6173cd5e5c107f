// A sweep's runs as CSV, one to a row.
import { stripVTControlCharacters } from 'node:util';
import { sweptValuesOf } from '@scansion/analysis';
import type { JobSummary } from '@scansion/protocol';
import { stringify } from 'csv-stringify/sync';
import type { Catalogue } from '../jobs/catalogue.ts';

const LONGEST_LINE = 1000;

async function lastLineOf(catalogue: Catalogue, id: string): Promise<string> {
  const { text } = await catalogue.output(await catalogue.find(id));
  return stripVTControlCharacters(
    text
      .trimEnd()
      .split(/[\r\n]/)
      .at(-1) ?? '',
  ).slice(0, LONGEST_LINE);
}

export async function* tableOfSweep(runs: readonly JobSummary[], catalogue: Catalogue): AsyncGenerator<Buffer> {
  const row = (cells: unknown[]) => Buffer.from(stringify([cells], { escape_formulas: true }));
  const names = Object.keys(sweptValuesOf(runs[0] as JobSummary));
  yield row([
    'job',
    ...names,
    'state',
    'exit_code',
    'seconds',
    'cpu_seconds',
    'peak_memory_bytes',
    'host',
    'last_line',
  ]);
  for (const run of runs) {
    const { id, state, exitCode, totals, host } = run;
    const values = sweptValuesOf(run);
    yield row([
      id,
      ...names.map((name) => values[name]),
      state,
      exitCode,
      totals.wallSeconds,
      totals.cpuSeconds,
      totals.peakMemoryBytes,
      host,
      await lastLineOf(catalogue, id),
    ]);
  }
}
