// The program of the light starter. It unpacks the files that it carries, once, and runs the command from them.
// They must lie on a disk: the kernel loads koffi from a file, and a job may need the probes after its starter has gone.
import { existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync, writeSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { findExposure, findHome, makeTemporaryCache } from '@scansion/client/home-folder';
import type { Cargo } from './pack.ts';

/** The packer puts it before this program. */
declare const CARGO: Cargo;

const CANNOT_RUN = 126;

function fail(message: string): never {
  writeSync(2, `scansion: ${message}\n`);
  // HTCondor may hold the job stopped until its tool continues it.
  const held = Number(process.env.TDP_AP_PID);
  if (process.argv[2] === 'attach' && held > 0 && existsSync(`/proc/${held}`)) process.kill(held, 'SIGCONT');
  return process.exit(CANNOT_RUN);
}

/** Many starters may do this at once, so each file gets its name only when it is whole. */
function unpackInto(directory: string): void {
  for (const [name, bytes, packed] of CARGO.files) {
    const path = join(directory, name);
    if (statSync(path, { throwIfNoEntry: false })?.size === bytes) continue;
    const draft = `${path}.${require('node:crypto').randomUUID()}`;
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeFileSync(draft, require('node:zlib').gunzipSync(Buffer.from(packed, 'base64')), { mode: 0o600 });
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  }
}

function homeCache(): string {
  const home = findHome();
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const exposure = findExposure(home);
  if (exposure) throw new Error(exposure.cause);
  return join(home, 'cache');
}

function prepare(): string {
  const faults: string[] = [];
  for (const findCache of [homeCache, makeTemporaryCache]) {
    try {
      const directory = resolve(findCache(), `starter-${CARGO.id}`);
      unpackInto(directory);
      // This fails where programs may not be run from.
      require(join(directory, 'node_modules/koffi'));
      return directory;
    } catch (error) {
      faults.push((error as Error).message.split('\n', 1)[0] ?? '');
    }
  }
  const fix = 'Set SCANSION_HOME to a folder that you can write to and run programs from.';
  return fail(`The light starter cannot unpack itself (${faults.join('; ')}). ${fix}`);
}

const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
if (major * 1000 + minor < 20_019) fail(`This is Node ${process.versions.node}. Put 20.19 or later on the PATH.`);
const system = `${process.platform}-${process.arch}`;
if (!CARGO.systems.includes(system)) {
  const fix = 'Make another with `scansion starter` on a machine like this one.';
  fail(`This light starter is for ${CARGO.systems.join(' and ')}, not ${system}. ${fix}`);
}
require(join(prepare(), 'scansion.js'));
