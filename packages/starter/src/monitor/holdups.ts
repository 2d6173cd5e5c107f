// Tells the blocked threads that hold work up from those that have nothing to do. README.md has the reasons.
import { isHeldForWork } from './mutexes.ts';
import { type Block, isHidden, mutexOf, type Thread } from './threads.ts';

/** `unknown` is either or neither, on a kernel that does not tell. */
export type Holdup = 'sync' | 'io' | 'unknown';

export interface Surroundings {
  /** The job's own standard streams, whose other ends are outside it. */
  outside: ReadonlySet<string>;
  /** Whether the process is a client or server of some TCP connection. It is slow to answer. */
  isConnected(): boolean;
  /** Any thread of the job. */
  threadOf(id: number): Thread | undefined;
}

/** A thread that does this much of what the busiest does is its peer, and not its helper. */
const PEER_SHARE = 1 / 3;
const LEAST_BUSIEST = 0.05;
const LEAST_AT_BARRIER = 0.02;
const ROTATION_SAMPLES = 8;
/** An event loop that wakes less often than this is idle. */
const LEAST_POLLS_PER_SECOND = 4;
const LEAST_POLLING_SHARE = 0.2;

const demandOf = ({ running, waiting }: Thread) => running + waiting;

function waitsForPeers(thread: Thread, { wchan, wait }: Block, busiest: number): boolean {
  // Nothing idles on a file lock, or on one of the kernel's own.
  if (!/futex|semtimedop/.test(wchan)) return true;
  if (thread.turnsPerSecond === 0) return false;
  if (wait?.on === 'mutex' || (wait?.on === 'barrier' && demandOf(thread) >= LEAST_AT_BARRIER)) return true;
  // It has lately held the lock while it slept on something else, and the others have their turns likewise.
  if (busiest < LEAST_BUSIEST) return thread.samplesSinceOtherBlock <= ROTATION_SAMPLES;
  return demandOf(thread) >= PEER_SHARE * busiest;
}

function waitsForData(thread: Thread, { cause, wchan, wait }: Block, busiest: number, around: Surroundings): boolean {
  if (cause === 'disk') return true;
  if (thread.turnsPerSecond === 0) return false;
  if (wait?.on === 'descriptor') {
    return around.outside.has(wait.target) || (wait.target.startsWith('socket:') && !/unix|skb/.test(wchan));
  }
  const isLoop = cause === 'network' && thread.turnsPerSecond >= LEAST_POLLS_PER_SECOND;
  const isWorking = thread.blocked >= LEAST_POLLING_SHARE && demandOf(thread) >= PEER_SHARE * busiest;
  return isLoop && isWorking && around.isConnected();
}

/** Takes the threads of one process. */
export function findHoldups(threads: readonly Thread[], around: Surroundings): Map<Thread, Holdup> {
  const busiest = threads.reduce((most, thread) => Math.max(most, demandOf(thread)), 0);
  const holdups = new Map<Thread, Holdup>();
  const byMutex = new Map<string, boolean>();
  const queuesForWork = (thread: Thread) => {
    const address = mutexOf(thread);
    if (address && !byMutex.has(address)) byMutex.set(address, isHeldForWork(thread, threads, around.threadOf));
    return address !== undefined && byMutex.get(address);
  };
  for (const thread of threads) {
    const { block } = thread;
    if (!block || thread.blocked === 0) continue;
    if (isHidden(block)) holdups.set(thread, 'unknown');
    else if (block.cause === 'lock') {
      if (waitsForPeers(thread, block, busiest) || queuesForWork(thread)) holdups.set(thread, 'sync');
    } else if (waitsForData(thread, block, busiest, around)) holdups.set(thread, 'io');
  }
  return holdups;
}
