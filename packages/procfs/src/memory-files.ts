// Files that are nothing but memory. Their pages are in no process's resident size, unless it maps them.
import { readFileSync, statSync } from 'node:fs';
import { readDescriptorFlags, readDescriptors } from './process.ts';
import { attempt, bytesField, readLink } from './read.ts';

const BLOCK_BYTES = 512;
const ACCESS_MODE = 3;

export interface MemoryFile {
  /** Its device and inode. */
  key: string;
  bytes: number;
  fd: number;
  target: string;
}

/** Gives a test of whether a path lies on a tmpfs. */
export function findTmpfs(mounts = attempt(() => readFileSync('/proc/self/mounts', 'utf8')) ?? '') {
  const points = [...mounts.matchAll(/^\S+ (\S+?)\/? (\S+)/gm)]
    .map(([, point, type]) => ({ prefix: point === '/' ? point : `${point}/`, isTmpfs: type === 'tmpfs' }))
    .reverse()
    .sort((a, b) => b.prefix.length - a.prefix.length);
  return (path: string) => points.find(({ prefix }) => path.startsWith(prefix))?.isTmpfs ?? false;
}

/** Undefined once the descriptor is closed or another file's. Only a link is read of those, since a disk may not answer. */
export function readMemoryFile(threadId: number, fd: number, target: string): MemoryFile | undefined {
  const path = `/proc/${threadId}/fd/${fd}`;
  const stat = readLink(path)?.startsWith(target) ? attempt(() => statSync(path, { bigint: true })) : undefined;
  if (!stat?.isFile()) return undefined;
  const major = (stat.dev >> 8n) & 0xfffn;
  const minor = (stat.dev & 0xffn) | ((stat.dev >> 12n) & 0xfff00n);
  return { key: `${major}:${minor}:${stat.ino}`, bytes: Number(stat.blocks) * BLOCK_BYTES, fd, target };
}

/** Those that a process has open: memfds, deleted files on a tmpfs, and POSIX shared memory that it may write. */
export function readMemoryFiles(threadId: number, isOnTmpfs: (path: string) => boolean): MemoryFile[] {
  const isMemory = (fd: number, target: string) => {
    if (target.startsWith('/memfd:')) return true;
    if (!isOnTmpfs(target)) return false;
    if (target.endsWith(' (deleted)')) return true;
    return target.startsWith('/dev/shm/') && (readDescriptorFlags(threadId, fd) & ACCESS_MODE) !== 0;
  };
  return [...readDescriptors(threadId)].flatMap(
    ([fd, target]) => (isMemory(fd, target) && readMemoryFile(threadId, fd, target)) || [],
  );
}

/** What a process has mapped of files, of memory or on a disk. */
interface Mappings {
  /** By `key`, its share of each one's pages. */
  shares: Map<string, number>;
  /** All of those pages, whoever else has them. */
  residentBytes: number;
}

/** The kernel walks every page for this. */
export function readMappings(threadId: number): Mappings | undefined {
  const smaps = attempt(() => readFileSync(`/proc/${threadId}/smaps`, 'latin1'));
  if (!smaps) return undefined;
  const shares = new Map<string, number>();
  let residentBytes = 0;
  for (const mapping of smaps.split(/^(?=[\da-f]+-[\da-f]+ )/m)) {
    const [, major, minor, inode] = /^\S+ \S+ \S+ ([\da-f]{1,8}):([\da-f]{1,8}) (\d+) /.exec(mapping) ?? [];
    if (!major || !minor) continue;
    const key = `${Number.parseInt(major, 16)}:${Number.parseInt(minor, 16)}:${inode}`;
    // A private mapping's copies are the process's own pages.
    const ofFile = (field: string) =>
      Math.max(0, (bytesField(mapping, field) ?? 0) - (bytesField(mapping, 'Anonymous') ?? 0));
    shares.set(key, (shares.get(key) ?? 0) + ofFile('Pss'));
    residentBytes += ofFile('Rss');
  }
  return { shares, residentBytes };
}
