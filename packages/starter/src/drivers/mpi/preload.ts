// Puts the probe into the job's environment.
import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { attempt } from '@scansion/procfs';
import { messageOf } from '@scansion/protocol';
import { locate } from '../../process/command.ts';
import { changeVariable } from '../../process/inheritance.ts';
import { buildOnce, findCompiler, probeName } from './compiler.ts';
import type { MpiRequest, MpiSetup } from './setup.ts';

/** The loader splits LD_PRELOAD at spaces and colons, expands `$`, and has no way to quote them. */
const UNQUOTABLE = /[\s:$]/;

function canWriteIn(directory: string): boolean {
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    accessSync(directory, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * AddressSanitizer's shared runtime refuses to start unless the first library has its name, which guards against one
 * that would take `malloc` from it. The probe takes nothing, so a link's name lets it pass, whatever `ASAN_OPTIONS` a
 * job sets. The file cannot have that name, since the static runtime refuses to start if it is mapped.
 */
const LINK_SUFFIX = '.allows-libasan.so';

/** A link in the cache is best, since a launcher may pass its path to hosts that share the home folder. */
function nameForLoader(probe: string, directory: string): string {
  const links = [probe, join(directory, 'mpi-probe')].map((path) => path + LINK_SUFFIX);
  const usable = links.filter((link) => !UNQUOTABLE.test(link));
  if (usable.length === 0) throw new Error('its path has a space, a colon or a dollar sign');
  for (const link of usable) {
    attempt(() => symlinkSync(dirname(link) === dirname(probe) ? basename(probe) : probe, link));
    if (existsSync(link)) return link;
  }
  throw new Error('no link to it can be made');
}

/** Otherwise each of the job's processes would complain, or fail to start, as on a file system mounted noexec. */
function checkLoads(probe: string): void {
  const { stderr } = spawnSync('/bin/sh', ['-c', ':'], {
    stdio: ['ignore', 'ignore', 'pipe'],
    env: { LD_PRELOAD: probe },
    encoding: 'utf8',
    timeout: 10_000,
  });
  if (stderr) throw new Error(stderr.trim().slice(0, 300));
}

export function preloadProbe(request: MpiRequest, launcher: string | undefined): MpiSetup {
  const { inheritance, directory, sourceDirectory, cacheDirectory } = request;
  const without = (reason: string) => ({ directory, withoutProbe: reason });
  const chosen = process.env.SCANSION_MPICC;
  const compiler = chosen ? locate(chosen) : findCompiler(launcher);
  if (!compiler) {
    if (chosen) return without(`SCANSION_MPICC is ${chosen}, which is no program. Set it to the path of your mpicc.`);
    return without(
      "there is no mpicc to build the probe with. Install your MPI's compiler (on Debian, gcc with libopenmpi-dev or libmpich-dev), or set SCANSION_MPICC to its path.",
    );
  }
  let probe: string;
  try {
    const name = probeName(compiler, sourceDirectory);
    const isCacheUsable = existsSync(join(cacheDirectory, name)) || canWriteIn(cacheDirectory);
    probe = join(isCacheUsable ? cacheDirectory : directory, name);
    buildOnce(compiler, sourceDirectory, probe);
  } catch (error) {
    return without(
      `${compiler} could not build the probe (${messageOf(error)}). Install a C compiler and your MPI's headers (on Debian, gcc with libopenmpi-dev or libmpich-dev), or set SCANSION_MPICC to an mpicc that works.`,
    );
  }
  const countersDirectory = join(directory, 'ranks');
  try {
    const preloaded = nameForLoader(probe, directory);
    checkLoads(preloaded);
    mkdirSync(countersDirectory);
    // Last, so that the user's own libraries keep their place.
    changeVariable(inheritance, 'LD_PRELOAD', (old) =>
      old.split(/[ :]/).includes(preloaded) ? old : old ? `${old}:${preloaded}` : preloaded,
    );
  } catch (error) {
    return without(
      `${probe} cannot be loaded (${messageOf(error)}). Delete it, or set SCANSION_HOME to a plain path that programs may run from.`,
    );
  }
  changeVariable(inheritance, 'SCANSION_MPI_COUNTERS', () => countersDirectory);
  return { directory, probe: { compiler, countersDirectory } };
}
