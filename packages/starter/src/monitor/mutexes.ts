// A thread that sleeps through a whole sample on a mutex is held up only if the holder is at work. In many an idle
// pool, one thread holds a mutex while it waits for the next task, and the others queue on that mutex.
import { readMutexOwner } from '@scansion/procfs';
import type { BlockCause } from '@scansion/protocol';
import { mutexOf, type Thread } from './threads.ts';

const LEAST_DEMAND = 0.05;
/** The other ways to be blocked are also how a thread waits for a task. */
const PART_OF_WORK = new Set<BlockCause | undefined>(['timer', 'disk', 'child']);

function isAtWork(thread: Thread): boolean {
  const { isAsleep, running, waiting, block } = thread;
  if (!isAsleep || running + waiting >= LEAST_DEMAND) return true;
  return PART_OF_WORK.has(block?.cause) || mutexOf(thread) !== undefined;
}

/** `threads` are those of the waiter's process. `threadOf` finds any of the job's, as processes may share a mutex. */
export function isHeldForWork(
  waiter: Thread,
  threads: readonly Thread[],
  threadOf: (id: number) => Thread | undefined,
): boolean {
  const address = mutexOf(waiter);
  if (address === undefined) return false;
  const woken = threads.filter(({ wokenFrom }) => wokenFrom === address);
  const owner = threadOf(readMutexOwner(waiter.id, address) ?? 0);
  // One that the first thread has never let go of is a gate, behind which the others are parked.
  if (owner) return isAtWork(owner) && (woken.length > 0 || owner !== threads[0]);
  // With no owner on record, it is one of those that waited for the mutex before.
  const holders = woken.filter((thread) => mutexOf(thread) !== address);
  return holders.length > 0 && holders.every(isAtWork);
}
