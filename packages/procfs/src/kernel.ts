// What this kernel tells of threads. Sandboxes such as gVisor, and kernels built without an option, tell less.
import { parseSchedule } from './process.ts';
import { readSmall } from './read.ts';

const OWN_THREAD = `/proc/self/task/${process.pid}`;

let has: { schedstat: boolean; wchan: boolean } | undefined;

function findOut(): NonNullable<typeof has> {
  // A kernel that has the file but keeps no count writes zeros, even for a thread that is running.
  const turns = parseSchedule(readSmall(`${OWN_THREAD}/schedstat`))?.turns ?? 0;
  return { schedstat: turns > 0, wchan: readSmall(`${OWN_THREAD}/wchan`) !== undefined };
}

/** Whether it counts each thread's turns on a core, and its waits for one. */
export function hasSchedstat(): boolean {
  has ??= findOut();
  return has.schedstat;
}

/** Whether it names the place where a thread sleeps. */
export function hasWchan(): boolean {
  has ??= findOut();
  return has.wchan;
}
