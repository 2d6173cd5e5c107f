import { existsSync, realpathSync } from 'node:fs';
import { extname, join } from 'node:path';
import { download, getJob } from '@scansion/client/api';
import { HOME } from '@scansion/client/home';
import { print } from '@scansion/client/terminal';
import { fileNameOf, formatBytes, isActive, Refusal } from '@scansion/protocol';
import { saveFile } from '../save-file.ts';
import { findSweep, SWEEP_ID } from './sweep.ts';

/** `routes` has the route for each ending that the file may have. The first is the default. */
async function save(name: string, file: string | undefined, routes: Record<string, string>): Promise<void> {
  const endings = Object.keys(routes);
  const ending = file === undefined ? (endings[0] ?? '') : extname(file).toLowerCase();
  const route = routes[ending];
  if (!route) {
    throw new Refusal('bad-input', `Cannot tell what to write to "${file}". End its name in ${endings.join(' or ')}.`);
  }
  const subject = (SWEEP_ID.test(name) && (await findSweep(name))) || (await getJob(name));
  const isJob = 'state' in subject;
  if (!isJob && ending === '.parquet')
    throw new Refusal('bad-input', "A sweep's runs are written as CSV. End the name in .csv.");
  const path = file ?? fileNameOf(subject, ending.slice(1));
  const bytes = await saveFile(path, () => download([isJob ? 'jobs' : 'sweeps', subject.id, route]));
  print(
    `Wrote ${path} (${formatBytes(bytes)}).${isJob && isActive(subject) ? ` The job is still ${subject.state}.` : ''}`,
  );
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
