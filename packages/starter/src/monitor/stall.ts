// A job is stalled when every thread sleeps, with no time limit, on something that only another of them could give.
import {
  pollsUntilReady,
  readDescriptor,
  readDescriptorFlags,
  readDescriptors,
  readLockHolder,
  readMutexOwner,
  readPolled,
  sleepsUntilWoken,
} from '@scansion/procfs';
import { hostFocus, LIMITS, type StalledWait } from '@scansion/protocol';
import { isJvmHelper, waitsForJavaMonitor } from '../sampler/jvm.ts';
import type { Interval, Meter, Sweep, ValuesByFocus, WatchedJob } from './meter.ts';
import { mutexOf, type Thread } from './threads.ts';
import type { WatchedProcess } from './watched-process.ts';

const QUIET_SECONDS = 5;
/** A runtime's own timers take less than this. */
const QUIET_CORES = 0.02;
/** A quiet job that is not stalled is looked at again after this share of the time that it has been quiet. */
const AGAIN_SHARE = 0.5;
const [ACCESS_MODE, READ_ONLY, WRITE_ONLY] = [3, 0, 1];
/** Those that say most come first. */
const ORDER: StalledWait['on'][] = ['mutex', 'file-lock', 'pipe-write', 'pipe-read', 'lock', 'child'];

type Reason = Pick<StalledWait, 'on' | 'holder'>;
const named = ({ program, stat }: WatchedProcess, threadId = stat.pid) => ({ program, threadId });

class Waits {
  readonly #processes: WatchedProcess[];
  /** The starter's own pipes, and those that the job was given, lead outside. */
  readonly #outside: Set<string | undefined>;
  #ends: { target: string; mode: number; holder: WatchedProcess }[] | undefined;

  constructor(processes: WatchedProcess[]) {
    this.#processes = processes;
    this.#outside = new Set(readDescriptors(process.pid).values());
  }

  /** Undefined if a timer, a signal or someone outside the job could wake it, or if that cannot be seen. */
  reasonOf(watched: WatchedProcess, thread: Thread): Reason | undefined {
    const { pid } = watched.stat;
    const { block, id } = thread;
    if (waitsForJavaMonitor(watched, id)) return { on: 'mutex' };
    if (!block || !thread.isAsleep || thread.turnsPerSecond > 0) return undefined;
    if (block.cause === 'child') return watched.isParent ? { on: 'child' } : undefined;
    if (block.cause === 'lock') return this.#ofLock(pid, thread);
    if (block.wait?.on === 'descriptor')
      return this.#ofPipe(block.wait.target, block.wait.direction === 'write', watched);
    const polled = pollsUntilReady(pid, id) ? readPolled(pid, id) : undefined;
    const reasons = polled?.map(({ fd, writes }) => this.#ofPipe(readDescriptor(id, fd), writes, watched));
    return reasons?.every(Boolean) ? reasons[0] : undefined;
  }

  #ofLock(pid: number, thread: Thread): Reason | undefined {
    const address = mutexOf(thread);
    const owner = address ? readMutexOwner(thread.id, address) : readLockHolder(pid);
    const holder = this.#processes.find(({ threads }) => threads.all.some(({ id }) => id === owner));
    if (address) return { on: 'mutex', holder: holder && named(holder, owner) };
    if (sleepsUntilWoken(pid, thread.id)) return { on: 'lock' };
    return holder && { on: 'file-lock', holder: named(holder) };
  }

  #ofPipe(target: string | undefined, writes: boolean, waiter: WatchedProcess): Reason | undefined {
    if (!target?.startsWith('pipe:') || this.#outside.has(target)) return undefined;
    this.#ends ??= this.#processes.flatMap((holder) =>
      [...readDescriptors(holder.stat.pid)]
        .filter(([, each]) => each.startsWith('pipe:'))
        .map(([fd, each]) => ({ target: each, holder, mode: readDescriptorFlags(holder.stat.pid, fd) & ACCESS_MODE })),
    );
    const others = this.#ends.filter((end) => end.target === target && end.mode === (writes ? READ_ONLY : WRITE_ONLY));
    const other = others.find(({ holder }) => holder !== waiter) ?? others[0];
    return other && { on: writes ? 'pipe-write' : 'pipe-read', holder: named(other.holder) };
  }
}

/** Undefined unless the job is stalled. */
function findStall(processes: WatchedProcess[]): StalledWait[] | undefined {
  const [waits, found] = [new Waits(processes), [] as StalledWait[]];
  // Children first, since most quiet jobs end in one that sleeps or listens.
  for (const watched of processes.toReversed()) {
    for (const thread of watched.threads.all.filter(({ id }) => !isJvmHelper(watched, id))) {
      const reason = waits.reasonOf(watched, thread);
      if (!reason) return undefined;
      found.push({ ...named(watched, thread.id), ...reason });
    }
  }
  return found
    .sort((a, b) => ORDER.indexOf(a.on) - ORDER.indexOf(b.on) || a.threadId - b.threadId)
    .slice(0, LIMITS.listedWaits);
}

export class StallMeter implements Meter {
  readonly #job: WatchedJob;
  #alive: WatchedProcess[] = [];
  #quietSeconds = 0;
  #dueSeconds = QUIET_SECONDS;
  #isStalled = false;

  constructor(job: WatchedJob) {
    this.#job = job;
  }

  look({ alive }: Sweep): void {
    this.#alive = alive;
  }

  take({ seconds, jobCores }: Interval): ValuesByFocus {
    const hasWoken = (watched: WatchedProcess) =>
      watched.restedSweeps === 0 &&
      watched.threads.all.some(
        ({ id, turnsPerSecond }) =>
          turnsPerSecond > 0 && !isJvmHelper(watched, id) && !waitsForJavaMonitor(watched, id),
      );
    if (jobCores > QUIET_CORES || this.#alive.length === 0 || this.#alive.some(hasWoken)) {
      [this.#quietSeconds, this.#dueSeconds, this.#isStalled] = [0, QUIET_SECONDS, false];
      return [];
    }
    this.#quietSeconds += seconds;
    if (this.#quietSeconds >= this.#dueSeconds) {
      this.#dueSeconds *= 1 + AGAIN_SHARE;
      const stall = findStall(this.#alive);
      if (stall) this.#job.channel.put('stalledWaits', stall);
      this.#isStalled = stall !== undefined;
    }
    return this.#isStalled ? [[hostFocus(this.#job.hostName), { 'stall.seconds': this.#quietSeconds }]] : [];
  }
}
