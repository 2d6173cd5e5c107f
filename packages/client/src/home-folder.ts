// Where the home is, and whether it can be trusted. Whoever can write to it chooses our server, and the code that we load.
// The light starter's unpacker uses this too, so it imports only Node's modules.
import { lstatSync, mkdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

const [OTHERS_WRITE, ANYONE_WRITES, OTHERS_ENTER, STICKY] = [0o022, 0o002, 0o011, 0o1000];
/** What is believed or run. They may date from a time when the home was open. */
const TRUSTED = ['token', 'server.json', 'scansion.duckdb', 'spool', 'cache', 'agents', 'slurm', 'commands'];

export interface Exposure {
  cause: string;
  /** The arguments of `chmod` that mend it, if that does. */
  chmod?: [mode: string, path: string];
}

/** Undefined for a path that is missing, or cannot be reached. */
function tried<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** A container's user may have neither HOME nor a passwd entry. */
export function findHome(): string {
  if (process.env.SCANSION_HOME) return resolve(process.env.SCANSION_HOME);
  const userHome = tried(homedir);
  return resolve(userHome ? join(userHome, '.scansion') : join(tmpdir(), `scansion-home-${process.getuid?.()}`));
}

function checkOwner(path: string, stats: Stats | undefined): Exposure | undefined {
  if (!stats || stats.uid === 0 || stats.uid === process.getuid?.()) return undefined;
  return { cause: `${path} belongs to another user` };
}

function checkEntry(path: string, isReachable: boolean): Exposure | undefined {
  const own = tried(() => lstatSync(path));
  const stats = own?.isSymbolicLink() ? tried(() => statSync(path)) : own;
  const foreign = checkOwner(path, own) ?? checkOwner(path, stats);
  if (foreign || !isReachable || !((stats?.mode ?? 0) & OTHERS_WRITE)) return foreign;
  const cause = `other users can write to ${path}`;
  // A folder such as /tmp is meant to be shared, and closing it would break other programs.
  return (stats?.mode ?? 0) & STICKY ? { cause } : { cause, chmod: ['go-w', path] };
}

/** Anyone could put a folder of their own in the home's place. A group that shares a project's folder is trusted not to. */
function checkParents(home: string): Exposure | undefined {
  let exposure: Exposure | undefined;
  for (let path = dirname(home), last = home; path !== last; last = path, path = dirname(path)) {
    const mode = tried(() => statSync(path).mode);
    if (mode === undefined) continue;
    // Nobody else gets as far as the folders below this one.
    if (!(mode & OTHERS_ENTER)) exposure = undefined;
    else if (mode & ANYONE_WRITES && !(mode & STICKY)) {
      exposure = { cause: `any user can write to ${path}`, chmod: ['o-w', path] };
    }
  }
  return exposure;
}

/** How another user could change what is in this home, if one could. */
export function findExposure(home: string): Exposure | undefined {
  if (!process.getuid) return undefined;
  const real = tried(() => realpathSync(home)) ?? home;
  const isOpen = Boolean((tried(() => statSync(home).mode) ?? 0) & OTHERS_ENTER);
  return (
    checkEntry(home, true) ??
    checkParents(home) ??
    (real === home ? undefined : checkParents(real)) ??
    TRUSTED.map((name) => checkEntry(join(home, name), isOpen)).find(Boolean)
  );
}

/** In place of the home's cache. Anyone could have made this name first, and would then choose the code that we run. */
export function makeTemporaryCache(): string {
  const path = join(tmpdir(), `scansion-cache-${process.getuid?.()}`);
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const stats = lstatSync(path);
  if (stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0) return path;
  throw new Error(`${path} is not a folder that only you can enter`);
}
