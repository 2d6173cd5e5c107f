// A file that arrives in parts, and gets its name with the last of them.
import { existsSync } from 'node:fs';
import { constants, mkdir, open, rename, statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { formatBytes, LIMITS, Refusal } from '@scansion/protocol';

/** Left for the store. */
const SPARE_BYTES = 256 * 2 ** 20;

export interface Part {
  at: number;
  of: number;
  bytes: Buffer;
}

/** It is safe to repeat a part. */
export async function writePart(path: string, { at, of, bytes }: Part): Promise<void> {
  if (of > LIMITS.transferBytes * 1.01) {
    throw new Refusal('too-large', `A job's files are at most ${formatBytes(LIMITS.transferBytes)}. Name fewer.`);
  }
  if (at + bytes.length > of) throw new Refusal('bad-input', 'The part ends past the file. Give its size as "of".');
  if (at > 0 && existsSync(path)) return;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const { bavail, bsize } = await statfs(dirname(path));
  if (bavail * bsize < of - at + SPARE_BYTES) {
    throw new Refusal(
      'too-large',
      `The server's disk has no room for ${formatBytes(of)} of files. Free some, or name fewer.`,
    );
  }
  const file = await open(`${path}.part`, constants.O_CREAT | constants.O_WRONLY, 0o600);
  try {
    if ((await file.stat()).size < at)
      throw new Refusal('conflict', 'The earlier parts are missing. Send the file again.');
    await file.write(bytes, 0, bytes.length, at);
    if (at + bytes.length < of) return;
    await file.truncate(of);
    await file.sync();
    await rename(`${path}.part`, path);
  } finally {
    await file.close();
  }
}
