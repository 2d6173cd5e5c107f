// A file in the home that holds a little of the disk back. On a full disk it is given up in steps, so that the server
// can still start and commit a removal. Nothing here throws: what needed the room says that there is none.
import { randomBytes } from 'node:crypto';
import { appendFileSync, rmSync, statfsSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '@scansion/procfs';

const RESERVE_BYTES = 2 * 1024 * 1024;
const STEP_BYTES = 128 * 1024;

const reserveOf = (home: string) => join(home, 'reserve');
const heldBytes = (home: string) => attempt(() => statSync(reserveOf(home)).size) ?? 0;

/** By trying, since the file system's own count knows nothing of quotas. */
function hasRoom(home: string): boolean {
  const probe = `${reserveOf(home)}.${process.pid}`;
  try {
    writeFileSync(probe, randomBytes(STEP_BYTES / 2));
    return true;
  } catch (error) {
    const { code, errno } = error as NodeJS.ErrnoException;
    // Node has no name for EDQUOT.
    return code !== 'ENOSPC' && errno !== -122;
  } finally {
    attempt(() => rmSync(probe));
  }
}

export function makeRoom(home: string): void {
  for (let bytes = heldBytes(home); bytes > 0 && !hasRoom(home); ) {
    bytes = Math.max(0, bytes - STEP_BYTES);
    attempt(() => truncateSync(reserveOf(home), bytes));
  }
}

/** It never takes the last of a disk from the jobs. Random bytes take room even where files are compressed. */
export function keepReserve(home: string): void {
  attempt(() => {
    const missingBytes = RESERVE_BYTES - heldBytes(home);
    const { bavail, bsize } = statfsSync(home);
    if (missingBytes <= 0 || bavail * bsize < 2 * RESERVE_BYTES) return;
    appendFileSync(reserveOf(home), randomBytes(missingBytes), { mode: 0o600 });
  });
}
