// A starter that is short of descriptors would fail to read /proc, and take the job's processes for gone. It could
// then neither measure them nor pass on a signal, so it makes way for the job instead.
import { readDescriptors, readOpenFilesLimit } from '@scansion/procfs';
import type { Executable } from './command.ts';
import { type Inheritance, launchSettingsOf } from './inheritance.ts';
import { launchInPlace } from './launch.ts';
import { setOpenFilesLimit } from './libc.ts';

/** For its sockets, spool, helpers and jobserver, the pipes of `--log`, and the files of /proc that it keeps open. */
const SPARE_DESCRIPTORS = 40;

/** Why no job can be watched under the limit on open files, if that is so. */
export function findDescriptorShortage(): string | undefined {
  const limit = readOpenFilesLimit(process.pid)?.soft;
  if (limit === undefined) return undefined;
  const needed = [...readDescriptors(process.pid).keys()].filter((fd) => fd < limit).length + SPARE_DESCRIPTORS;
  if (needed <= limit) return undefined;
  return `The limit on open files (ulimit -n) is ${limit}, and watching a job needs ${needed}.`;
}

/** The starter becomes the job. Throws CannotRun. */
export function runUnwatched(executable: Executable, inheritance: Inheritance): never {
  if (inheritance.openFilesLimit) setOpenFilesLimit(process.pid, inheritance.openFilesLimit);
  return launchInPlace({ ...executable, ...launchSettingsOf(inheritance) });
}
