import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type Endpoint, locateServer } from '@scansion/client/endpoint';
import { print, tell } from '@scansion/client/terminal';
import { attempt } from '@scansion/procfs';
import { formatCount, messageOf, Refusal } from '@scansion/protocol';
import { type Delivery, Recording, sendBacklog } from '@scansion/starter/recordings';
import { ensureHomeServer } from '../autostart.ts';
import { linkFor, STDOUT } from '../links.ts';

function refuse(message: string): void {
  tell(message);
  process.exitCode = 1;
}

/** Undefined if it is no folder that can be listed. */
const list = (folder: string) => attempt(() => readdirSync(folder).sort());

/** A file that was only found, and not named, is passed over if it is something else, such as a log or an archive. */
function read(path: string, isExpected: boolean): Recording[] {
  try {
    return [new Recording(path)];
  } catch (error) {
    if (isExpected) refuse(messageOf(error));
    return [];
  }
}

function find(path: string): Recording[] {
  const inside = list(path);
  if (inside) {
    const files = inside.filter((name) => statSync(join(path, name), { throwIfNoEntry: false })?.isFile());
    const isNamedSo = (name: string) => /\.(scansion(\.[\w.-]{6,}\.[0-9a-z]{6})?|spool)$/i.test(name);
    const found = files.flatMap((name) => read(join(path, name), isNamedSo(name)));
    if (found.length === 0) refuse(`${path} holds no recording. Make one with: scansion run --record ${path} -- CMD`);
    return found;
  }
  const prefix = `${basename(path)}.`;
  // The job's other starters, and later runs, wrote FILE.JOB.STARTER.
  const isNamedSo = (name: string) => /^[\w.-]{6,}\.[0-9a-z]{6}$/.test(name.slice(prefix.length));
  const beside = (list(dirname(path)) ?? []).filter((name) => name.startsWith(prefix) && isNamedSo(name));
  return [path, ...beside.map((name) => join(dirname(path), name))].flatMap((each) => read(each, true));
}

function describeFaults({ path, damagedLines, missingFrames, hasEnd }: Recording): string[] {
  const faults = [];
  if (damagedLines > 0) faults.push(`${path} has ${formatCount(damagedLines, 'damaged line')}. The rest was read.`);
  else if (missingFrames > 0) faults.push(`${path} lacks ${formatCount(missingFrames, 'frame')}. The rest was read.`);
  const causes = 'the job still runs, its starter was killed, or the file was cut';
  if (!hasEnd) faults.push(`${path} stops before the job's end: ${causes}. Importing a fuller copy adds the rest.`);
  return faults;
}

function report(recordings: Recording[], { newFrames, refused }: Delivery, endpoint: Endpoint): void {
  const { job = '', name = '', task } = recordings[0]?.header.identity ?? {};
  const starters = new Set(recordings.map(({ header }) => header.identity.starter)).size;
  for (const fault of recordings.flatMap(describeFaults)) tell(fault);
  if (task && starters < task.count) {
    tell(`These files hold ${starters} of the ${task.count} tasks of job ${job}. Import the others' files with them.`);
  }
  if (refused[0]) refuse(`The server refused ${formatCount(refused.length, 'frame')} of job ${job}. ${refused[0]}`);
  const what = `${name} (job ${job}${starters > 1 ? `, ${starters} starters` : ''})`;
  const link = linkFor(STDOUT, endpoint, `/jobs/${job}`);
  print(`${newFrames > 0 ? `Imported ${what}` : `Nothing new for ${what}`}: ${link}`);
}

/** A file that is refused does not keep the others out. */
export async function importRuns(paths: string[]): Promise<void> {
  const byPath = new Map(paths.flatMap(find).map((recording) => [resolve(recording.path), recording]));
  const byJob = new Map<string, Recording[]>();
  for (const recording of [...byPath.values()].sort((a, b) => a.header.startedAt - b.header.startedAt)) {
    const { job } = recording.header.identity;
    byJob.set(job, [...(byJob.get(job) ?? []), recording]);
  }
  if (byJob.size === 0) return;
  await ensureHomeServer();
  const endpoint = locateServer();
  if (!endpoint) throw new Refusal('unavailable', 'The server has stopped. Start it with: scansion serve');
  for (const [job, recordings] of byJob) {
    try {
      report(recordings, await sendBacklog(recordings, endpoint, false), endpoint);
    } catch (error) {
      if (error instanceof Refusal && ['unauthorized', 'unavailable'].includes(error.code)) throw error;
      if (!(error instanceof Refusal)) {
        const fix = 'Check that it runs, and import again: nothing is counted twice.';
        throw new Refusal('unavailable', `Cannot send job ${job} to ${endpoint.url} (${messageOf(error)}). ${fix}`);
      }
      refuse(`Job ${job} was not imported. ${error.message}`);
    }
  }
}
