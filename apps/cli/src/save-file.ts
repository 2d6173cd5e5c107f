// Writes beside the file and renames at the end, so that a failure leaves what was there, and nothing else.
import { randomBytes } from 'node:crypto';
import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fchmodSync,
  fsyncSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf, Refusal } from '@scansion/protocol';

const CAUSES: Record<string, string> = {
  ENOENT: 'its folder does not exist',
  ENOTDIR: 'a part of its path is not a folder',
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
};

function onDisk<Result>(file: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    throw new Refusal('bad-input', `Cannot write ${file}: ${cause}. Choose another path.`);
  }
}

/** A link is followed, and a file that is replaced keeps its mode. */
function findTarget(file: string): { path: string; mode?: number } {
  if (!existsSync(file)) return { path: file };
  const stats = statSync(file);
  if (!stats.isFile()) throw new Error(stats.isDirectory() ? 'it is a folder' : 'it is not a plain file');
  accessSync(file, constants.W_OK);
  return { path: realpathSync(file), mode: stats.mode };
}

/** Answers with the file's size. Nothing is fetched for a file that cannot be written. */
export async function saveFile(file: string, fetchBytes: () => Promise<AsyncIterable<Uint8Array>>): Promise<number> {
  const { path, mode } = onDisk(file, () => findTarget(file));
  const partial = join(dirname(path), `.scansion-${randomBytes(6).toString('hex')}.part`);
  const discard = () => rmSync(partial, { force: true });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.once(signal, () => {
      discard();
      process.kill(process.pid, signal);
    });
  }
  const descriptor = onDisk(file, () => openSync(partial, 'wx'));
  try {
    if (mode !== undefined) onDisk(file, () => fchmodSync(descriptor, mode));
    let bytes = 0;
    for await (const chunk of await fetchBytes()) {
      onDisk(file, () => writeFileSync(descriptor, chunk));
      bytes += chunk.length;
    }
    onDisk(file, () => {
      fsyncSync(descriptor);
      closeSync(descriptor);
      renameSync(partial, path);
    });
    return bytes;
  } catch (error) {
    discard();
    if (error instanceof Refusal) throw error;
    throw new Refusal('unavailable', `The server broke off before the end, so ${file} was not written. Try again.`);
  }
}
