// On the submitter's side: uploads what a job sends, and puts in place what it has fetched.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { isatty } from 'node:tty';
import { call } from '@scansion/client/api';
import { requireServer } from '@scansion/client/endpoint';
import { tell, tellInPlace } from '@scansion/client/terminal';
import { attempt } from '@scansion/procfs';
import {
  describeProgress,
  type Job,
  type JobSpec,
  Refusal,
  runsInScratch,
  type SubmitRequest,
} from '@scansion/protocol';
import { listFiles, type Progress, pack, receiveFile, sendFile, unpack } from '@scansion/transfer';

const PATIENCE_SECONDS = 10;
/** Progress is shown once a transfer has taken this long, and then this often: on a terminal, and in a log. */
const PROGRESS_MS = { first: 500, terminal: 200, log: 10_000 };

const newId = () => randomBytes(16).toString('hex');

function routeTo(steps: string[], deed: string) {
  let [dueMs, hasShown] = [performance.now() + PROGRESS_MS.first, false];
  const onProgress: Progress = (moved) => {
    const isDone = moved.doneBytes >= moved.totalBytes;
    if (isDone ? !hasShown : performance.now() < dueMs) return;
    [dueMs, hasShown] = [performance.now() + PROGRESS_MS[isatty(2) ? 'terminal' : 'log'], true];
    if (isatty(2)) tellInPlace(`${deed}: ${describeProgress(moved)}`, isDone);
    else tell(`${deed}: ${describeProgress(moved)}`);
  };
  return {
    locate: requireServer,
    steps,
    onProgress,
    persists: (awaySeconds: number) => awaySeconds < PATIENCE_SECONDS,
  };
}

async function withArchive<Result>(work: (archive: string) => Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'scansion-files-'));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  process.once('exit', remove);
  return work(join(folder, 'files.tar')).finally(() => {
    remove();
    process.off('exit', remove);
  });
}

/** A job that runs in a scratch folder takes along its program, if that is a file under this directory. */
export function pathsToSend(spec: Pick<JobSpec, 'command' | 'directory' | 'send' | 'fetch'>, on: string): string[] {
  const [program = ''] = spec.command;
  const isOwn = program.includes('/') && !isAbsolute(program) && !program.startsWith('..');
  const isAlong = isOwn && runsInScratch(spec, on) && attempt(() => statSync(program).isFile());
  return [...(spec.send ?? []), ...(isAlong ? [program] : [])];
}

/** A dry run only sizes them up. */
export async function sendFiles(paths: string[], from: string, isDryRun = false): Promise<SubmitRequest['sent']> {
  if (paths.length === 0) return undefined;
  const listing = await listFiles(from, paths);
  const [missing] = listing.missing;
  if (missing !== undefined)
    throw new Refusal('bad-input', `Cannot send ${missing}: there is no such file or folder in ${from}.`);
  const [escaped] = listing.escaped;
  if (escaped)
    throw new Refusal(
      'bad-input',
      `Cannot send ${escaped}: its name is not UTF-8. Rename it, or send it in an archive.`,
    );
  if (isDryRun) return { bytes: listing.bytes };
  return withArchive(async (archive) => {
    const upload = newId();
    await pack(listing, archive);
    await sendFile(archive, routeTo(['uploads', upload], 'sending'));
    return { upload, bytes: listing.bytes };
  });
}

/** Shows the server, for as long as the work takes, that we may write in this directory. */
export async function withProof<Result>(directory: string, work: (proof: string) => Promise<Result>): Promise<Result> {
  const proof = newId();
  const path = join(directory, `.scansion-${proof}`);
  try {
    writeFileSync(path, '', { flag: 'wx' });
  } catch {
    throw new Refusal(
      'bad-input',
      `Fetched files would land in ${directory}, which you cannot write to. Submit from another.`,
    );
  }
  return work(proof).finally(() => rmSync(path, { force: true }));
}

/** Answers with the paths at which the job left nothing. The server's copy is removed once they are in place. */
export async function fetchFiles({ id, submission }: Job, directory: string): Promise<string[]> {
  const missing = await withArchive(async (archive) => {
    await receiveFile(archive, routeTo(['jobs', id, 'files'], 'fetching'));
    return unpack(archive, {
      directory: resolve(directory),
      named: submission?.spec.fetch ?? [],
      umask: process.umask(),
      job: id,
    });
  });
  await call('DELETE', ['jobs', id, 'files']);
  return missing;
}
