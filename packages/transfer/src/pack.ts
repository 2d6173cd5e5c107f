// Makes the tar archive in which a job's files travel. It holds only files and folders, so a link gives what it leads to.
import { isUtf8 } from 'node:buffer';
import { createReadStream, createWriteStream, type Stats } from 'node:fs';
import { readdir, rename, rm, stat } from 'node:fs/promises';
import { basename, join, relative, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { formatBytes, formatNumber, LIMITS, messageOf, Refusal } from '@scansion/protocol';
import tar from 'tar-stream';

const BLOCK_BYTES = 512;

interface Listing {
  /** By the name that each has in the archive. */
  entries: Map<string, { path: Buffer; stats: Stats }>;
  /** About the size of the archive. */
  bytes: number;
  /** Those of the paths at which there is nothing. */
  missing: string[];
  /** The names that are not UTF-8, which have %XX in the archive for each byte beyond ASCII. */
  escaped: string[];
}

/** What lies outside the directory goes by its last name. */
function nameOf(directory: string, path: string): string {
  const inside = relative(directory, path);
  return /^\.\.(\/|$)/.test(inside) ? basename(path) : inside || '.';
}

const escapeBytes = (name: Buffer) =>
  name.toString('latin1').replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);

/** Undefined for a path, or a link, that leads nowhere. */
const look = (path: Buffer) =>
  stat(path).catch((error) => (/^(ENOENT|ENOTDIR|ELOOP)$/.test(error.code) ? undefined : Promise.reject(error)));

/** Throws a Refusal as soon as it is past a limit. */
export async function listFiles(directory: string, paths: string[]): Promise<Listing> {
  const listing: Listing = { entries: new Map(), bytes: 0, missing: [], escaped: [] };
  const { entries } = listing;

  async function add(path: Buffer, name: string, above: Stats[]): Promise<boolean> {
    const stats = await look(path);
    if (!stats?.isFile() && !stats?.isDirectory()) return false;
    const taken = entries.get(name)?.path;
    if (taken !== undefined && !taken.equals(path)) {
      throw new Refusal('bad-input', `${taken} and ${path} would both arrive as ${name}. Send the folder of one.`);
    }
    if (taken !== undefined || above.some(({ dev, ino }) => dev === stats.dev && ino === stats.ino)) return true;
    entries.set(name, { path, stats });
    listing.bytes += BLOCK_BYTES * (1 + (stats.isFile() ? Math.ceil(stats.size / BLOCK_BYTES) : 0));
    if (listing.bytes > LIMITS.transferBytes || entries.size > LIMITS.transferFiles) {
      const limit = `${formatBytes(LIMITS.transferBytes)} and ${formatNumber(LIMITS.transferFiles)} files`;
      throw new Refusal('too-large', `With ${name}, the files are past the limit of ${limit}. Name fewer.`);
    }
    for (const child of stats.isDirectory() ? (await readdir(path, 'buffer')).sort(Buffer.compare) : []) {
      const inner = join(name, isUtf8(child) ? child.toString() : escapeBytes(child));
      if (!isUtf8(child)) listing.escaped.push(inner);
      await add(Buffer.concat([path, Buffer.from('/'), child]), inner, [...above, stats]);
    }
    return true;
  }

  for (const typed of paths) {
    const path = resolve(directory, typed);
    const isThere = await add(Buffer.from(path), nameOf(directory, path), []).catch((error) => {
      throw error instanceof Refusal ? error : new Refusal('bad-input', `Cannot read ${typed}: ${messageOf(error)}.`);
    });
    if (!isThere) listing.missing.push(typed);
  }
  return listing;
}

/** The archive gets its name only when it is whole. Answers with its size. */
export async function pack({ entries }: Listing, archive: string): Promise<number> {
  const [packer, partial] = [tar.pack(), `${archive}.part`];
  const addAll = async () => {
    for (const [name, { path, stats }] of entries) {
      const [header, size] = [{ name, mode: stats.mode & 0o777, mtime: stats.mtime }, stats.size];
      if (stats.isDirectory()) packer.entry({ ...header, type: 'directory' });
      else if (size === 0) packer.entry(header, '');
      // A file that still grows is taken as it was when it was listed.
      else await pipeline(createReadStream(path, { end: size - 1 }), packer.entry({ ...header, size }));
    }
    packer.finalize();
  };
  try {
    await Promise.all([addAll(), pipeline(packer, createWriteStream(partial, { mode: 0o600, flush: true }))]);
    await rename(partial, archive);
    return (await stat(archive)).size;
  } catch (error) {
    packer.destroy();
    await rm(partial, { force: true });
    throw new Refusal('bad-input', `Cannot pack the files: ${messageOf(error)}.`);
  }
}
