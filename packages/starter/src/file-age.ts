import { randomUUID } from 'node:crypto';
import { closeSync, fstatSync, openSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from '@scansion/procfs';

/** NFS answers `stat` from its cache, and asks its server on `open`. */
function changedAt(path: string, flags: string): number {
  const fd = openSync(path, flags, 0o600);
  try {
    return fstatSync(fd).mtimeMs;
  } finally {
    closeSync(fd);
  }
}

/** Since its last change, by the clock of its file system, which may be far from this machine's. Throws if it is gone. */
export function fileAgeSeconds(path: string): number {
  const probe = join(dirname(path), `.clock-${randomUUID()}`);
  const now = attempt(() => changedAt(probe, 'wx')) ?? Date.now();
  attempt(() => rmSync(probe));
  return (now - changedAt(path, 'r')) / 1000;
}
