import { existsSync, realpathSync } from 'node:fs';
import { extname, join } from 'node:path';
import { download, getJob } from '@scansion/client/api';
import { HOME } from '@scansion/client/home';
import { print } from '@scansion/client/terminal';
import { fileNameOf, formatBytes, isActive, Refusal } from '@scansion/protocol';
import { saveFile } from '../save-file.ts';

/** `routes` has the route for each ending that the file may have. The first is the default. */
async function save(name: string, file: string | undefined, routes: Record<string, string>): Promise<void> {
  const endings = Object.keys(routes);
  const ending = file === undefined ? (endings[0] ?? '') : extname(file).toLowerCase();
  const route = routes[ending];
  if (!route) {
    throw new Refusal('bad-input', `Cannot tell what to write to "${file}". End its name in ${endings.join(' or ')}.`);
  }
  const job = await getJob(name);
  const path = file ?? fileNameOf(job, ending.slice(1));
  const bytes = await saveFile(path, () => download(['jobs', job.id, route]));
  print(`Wrote ${path} (${formatBytes(bytes)}).${isActive(job) ? ` The job is still ${job.state}.` : ''}`);
}

export const report = (job: string, file?: string) =>
  save(job, file, { '.html': 'report.html', '.htm': 'report.html' });

export const exportSamples = (job: string, file?: string) =>
  save(job, file, { '.csv': 'export.csv', '.parquet': 'export.parquet' });

export async function backup(file: string): Promise<void> {
  if (isStore(file)) throw new Refusal('bad-input', `${file} is the store itself. Name another file.`);
  // It holds the hashes of the tokens, from which links can be made.
  process.umask(0o077);
  print(`Wrote ${file} (${formatBytes(await saveFile(file, () => download(['backup'])))}).`);
}

function isStore(file: string): boolean {
  const [given, store] = [file, join(HOME, 'scansion.duckdb')].map((path) => existsSync(path) && realpathSync(path));
  return given !== false && given === store;
}
