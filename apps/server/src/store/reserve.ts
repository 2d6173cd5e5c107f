// A file in the home that holds a little of the disk back. On a full disk it is given up in steps, so that the server
// can still start and commit a removal. Nothing here throws: what needed the room says that there is none.
import { randomBytes } from 'node:crypto';
import { appendFileSync, rmSync, statfsSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '@scansion/procfs';

/** More than a store with little in it takes. */
const RESERVE_BYTES = 4 * 1024 * 1024;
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

export function freeBytesAt(folder: string): number {
  const disk = attempt(() => statfsSync(folder));
  return disk ? disk.bavail * disk.bsize : 0;
}

/** Random bytes take room even where files are compressed. */
function grow(home: string, bytes: number): void {
  if (bytes > 0) attempt(() => appendFileSync(reserveOf(home), randomBytes(bytes), { mode: 0o600 }));
}

/** It never takes the last of a disk from the jobs. */
export function keepReserve(home: string): void {
  if (freeBytesAt(home) >= 2 * RESERVE_BYTES) grow(home, RESERVE_BYTES - heldBytes(home));
}

/** Lends all of it to the work, and takes back what is left. */
export async function withReserve(home: string, work: () => Promise<void>): Promise<void> {
  const lentBytes = heldBytes(home);
  attempt(() => truncateSync(reserveOf(home)));
  try {
    await work();
  } finally {
    grow(home, Math.min(lentBytes, freeBytesAt(home) - STEP_BYTES));
  }
}
