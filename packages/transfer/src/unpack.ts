// Puts an archive's files in place. Whoever made it is not trusted: nothing lands outside the paths that the user named,
// and no file gets its name until all have been written whole.
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { chmod, lstat, mkdir, rename, rm, stat, utimes } from 'node:fs/promises';
import { dirname, join, normalize } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { LIMITS, messageOf, Refusal } from '@scansion/protocol';
import tar, { type Header } from 'tar-stream';

interface Landing {
  directory: string;
  /** Relative to the directory. A dot is all of it. */
  named: string[];
  umask: number;
  /** Tells its partial files from those of another job. A second try replaces those that a crash has left. */
  job: string;
}

const isWithin = (name: string, path: string) => path === '.' || name === path || name.startsWith(`${path}/`);

/** Answers with the named paths of which the archive has nothing. */
export async function unpack(archive: string, { directory, named, umask, job }: Landing): Promise<string[]> {
  const folders = new Set(['.']);
  const partials = new Map<string, string>();
  const found = new Set<string>();
  let count = 0;

  /** A link is followed only where the user's own path goes through it. */
  async function makeFolder(name: string): Promise<void> {
    if (folders.has(name)) return;
    await makeFolder(dirname(name));
    const path = join(directory, name);
    const look = named.some((each) => isWithin(each, name)) ? stat : lstat;
    const isNew = await mkdir(path).then(
      () => true,
      (error) => (error.code === 'EEXIST' ? false : Promise.reject(error)),
    );
    if (isNew) await chmod(path, 0o777 & ~umask);
    else if (!(await look(path)).isDirectory()) throw new Error(`${name} is there already, as a file or a link`);
    folders.add(name);
  }

  async function take({ name: given, type, mode = 0o644, mtime }: Header, content: AsyncIterable<unknown>) {
    const name = normalize(given).replace(/\/$/, '');
    const owners = /^(\/|$|\.\.(\/|$))/.test(name) ? [] : named.filter((each) => isWithin(name, each));
    if (owners.length === 0) throw new Error(`it holds ${given.slice(0, 200)}, which was not asked for`);
    if (++count > LIMITS.transferFiles) throw new Error(`it holds over ${LIMITS.transferFiles} files`);
    for (const owner of owners) found.add(owner);
    if (type === 'directory') return makeFolder(name);
    if (type !== 'file') throw new Error(`${name} is neither a file nor a folder`);
    await makeFolder(dirname(name));
    const path = join(directory, name);
    const isFolder = (await lstat(path).catch(() => undefined))?.isDirectory();
    if (isFolder) throw new Error(`${name} is there already, as a folder`);
    const tag = createHash('sha256').update(`${job}/${name}`).digest('hex').slice(0, 16);
    const partial = join(dirname(path), `.scansion-${tag}.part`);
    await rm(partial, { force: true });
    partials.set(partial, path);
    await pipeline(content, createWriteStream(partial, { flags: 'wx', mode: 0o600, flush: true }));
    await chmod(partial, mode & 0o777 & ~umask);
    if (mtime) await utimes(partial, mtime, mtime);
  }

  const extractor = tar.extract();
  const takeAll = async () => {
    for await (const entry of extractor) {
      await take(entry.header, entry);
      entry.resume();
    }
  };
  const results = await Promise.allSettled([takeAll(), pipeline(createReadStream(archive), extractor)]);
  try {
    for (const result of results) if (result.status === 'rejected') throw result.reason;
    for (const [partial, path] of partials) await rename(partial, path);
  } catch (error) {
    for (const partial of partials.keys()) await rm(partial, { force: true });
    throw new Refusal('conflict', `Cannot unpack the files: ${messageOf(error)}.`);
  }
  return named.filter((each) => !found.has(each));
}
