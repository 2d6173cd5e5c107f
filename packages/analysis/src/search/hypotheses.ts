// How each hypothesis is tested. docs/diagnosis.md states the thresholds for users.
import type { Hypothesis, Metric, MetricValues, Probe, TimeUse } from '@scansion/protocol';
import { accountOf, amountOf, computingOf, totalOf } from './account.ts';

export interface Test {
  /** The share of the whole job's time above which it is true. */
  threshold: number;
  shareOf(job: MetricValues): number;
  /** The share of the job's time that would be saved without it. For useful work, the share that it takes. */
  costOf(job: MetricValues): number;
  /** How much of it one focus has, in any unit that adds up. It tells which part explains the whole. */
  weightOf(values: MetricValues): number;
  /** The use of time without which it cannot be ruled out. */
  needs?: TimeUse;
  evidence: Metric[];
  /** The finer measurements that can refine it. */
  finer: (Probe['kind'] | 'profile')[];
}

/** Half the block that C's streams use. */
const SMALL_CALL_BYTES = 2048;
/** Fewer calls than these cannot account for the time, in the kernel or blocked. */
const LEAST_CALLS_PER_SECOND = { inKernel: 10_000, blocked: 50 };
const LEAST_PAGE_INS_PER_SECOND = 30;
const LEAST_STALL_SHARE = 0.03;
const NEARLY_FULL = 0.9;
const THROTTLED_SHARE = 0.2;
/** A few more threads than cores keep the cores full, and cost nothing. */
const TOLERATED_THREADS_PER_CORE = 1.75;

function shareIn(use: 'running' | 'waiting' | 'io' | 'sync'): (job: MetricValues) => number {
  return (job) => {
    const account = accountOf(job);
    return account[use] / totalOf(account);
  };
}

export function bytesPerCallOf(values: MetricValues): number {
  const bytes = amountOf(values, 'io.readBytesPerSecond') + amountOf(values, 'io.writeBytesPerSecond');
  return bytes / amountOf(values, 'io.callsPerSecond');
}

export type Starvation = 'quota' | 'others' | 'threads' | 'placement';

export function starvationOf(job: MetricValues): { cause: Starvation; othersCores: number; reachableCores: number } {
  const [cores, usable] = [amountOf(job, 'cpu.cores'), job['cpu.usableCores'] ?? Infinity];
  const wanted = cores + amountOf(job, 'cpu.waitingThreads');
  const othersCores = Math.max(0, usable - cores - (job['host.idleCores'] ?? usable));
  const reachableCores = Math.min(wanted, usable);
  if (amountOf(job, 'cpu.throttledShare') >= THROTTLED_SHARE) {
    return { cause: 'quota', othersCores, reachableCores: Math.min(wanted, job['host.cores'] ?? wanted) };
  }
  if (Math.min(othersCores, reachableCores - cores) >= 0.25 * reachableCores) {
    return { cause: 'others', othersCores, reachableCores };
  }
  return { cause: wanted > usable ? 'threads' : 'placement', othersCores, reachableCores };
}

function starvedShareOf(job: MetricValues): number {
  const wanted = amountOf(job, 'cpu.cores') + amountOf(job, 'cpu.waitingThreads');
  const isTolerated = wanted < TOLERATED_THREADS_PER_CORE * amountOf(job, 'cpu.usableCores');
  return isTolerated && starvationOf(job).cause === 'threads' ? 0 : shareIn('waiting')(job);
}

/** Threads that wait for cores which the job itself keeps full cost it nothing. */
function starvedCostOf(job: MetricValues): number {
  const missedCores = Math.max(0, starvationOf(job).reachableCores - amountOf(job, 'cpu.cores'));
  const account = accountOf(job);
  return missedCores / (totalOf(account) - account.waiting + missedCores || 1);
}

function smallIoShareOf(job: MetricValues, withBlocked: boolean): number {
  if (!(bytesPerCallOf(job) < SMALL_CALL_BYTES)) return 0;
  const [calls, account] = [amountOf(job, 'io.callsPerSecond'), accountOf(job)];
  const inKernel = calls >= LEAST_CALLS_PER_SECOND.inKernel ? amountOf(job, 'cpu.systemCores') : 0;
  const isOnDisk = withBlocked && calls >= LEAST_CALLS_PER_SECOND.blocked && pageInsOf(job) === 0;
  const blocked = isOnDisk ? Math.min(account.io, amountOf(job, 'blocked.disk')) : 0;
  // Waiting for a core is no other use of the time, and must not hide this one.
  return Math.min(1, (inKernel + blocked) / (totalOf(account) - account.waiting || 1));
}

function pageInsOf(values: MetricValues): number {
  const rate = amountOf(values, 'memory.majorFaultsPerSecond');
  return rate >= LEAST_PAGE_INS_PER_SECOND ? rate : 0;
}

/** What the job may use: its limit, or else what it has and what the host has left. */
export function memoryRoomOf(job: MetricValues): number {
  const onHost = amountOf(job, 'memory.bytes') + (job['host.memoryAvailableBytes'] ?? Infinity);
  return Math.min(job['memory.limitBytes'] ?? Infinity, onHost);
}

/** Stalls may be another job's, page-ins a first reading, and a full cgroup only cache. It takes two of them. */
export function stalledShareOf(job: MetricValues): number {
  const stalled = amountOf(job, 'memory.stallShare');
  const isStalling = stalled >= LEAST_STALL_SHARE;
  const isAtLimit = amountOf(job, 'memory.limitHitsPerSecond') > 0;
  if (pageInsOf(job) > 0 && (isStalling || isAtLimit)) return Math.max(stalled, shareIn('io')(job));
  return isStalling && amountOf(job, 'disk.readBytesPerSecond') > 0 ? stalled : 0;
}

function memoryShareOf(job: MetricValues): number {
  const fullness = amountOf(job, 'memory.bytes') / memoryRoomOf(job);
  return Math.max(stalledShareOf(job), fullness >= NEARLY_FULL ? Math.min(1, fullness) : 0);
}

export const TESTS: Record<Hypothesis, Test> = {
  'cpu-bound': {
    threshold: 0.3,
    shareOf: shareIn('running'),
    costOf: shareIn('running'),
    weightOf: computingOf,
    evidence: ['cpu.cores', 'wait.spinningCores', 'mpi.usefulShare', 'cpu.usableCores'],
    finer: ['threads', 'profile'],
  },
  'cpu-starved': {
    threshold: 0.3,
    shareOf: starvedShareOf,
    costOf: starvedCostOf,
    weightOf: (values) => amountOf(values, 'cpu.waitingThreads'),
    needs: 'waiting',
    evidence: ['cpu.waitingThreads', 'cpu.cores', 'cpu.usableCores', 'cpu.throttledShare', 'host.busyCores'],
    finer: ['threads'],
  },
  'sync-waiting': {
    threshold: 0.2,
    shareOf: shareIn('sync'),
    costOf: shareIn('sync'),
    weightOf: (values) => values['wait.sync'] ?? 1 - (values['mpi.usefulShare'] ?? 1),
    needs: 'sync',
    evidence: ['wait.sync', 'mpi.usefulShare', 'mpi.callsPerSecond', 'cpu.cores', 'cpu.usableCores'],
    finer: ['threads', 'waits'],
  },
  'memory-pressure': {
    threshold: 0.1,
    shareOf: memoryShareOf,
    costOf: stalledShareOf,
    // In units that let page-ins outweigh size wherever there are any.
    weightOf: (values) => pageInsOf(values) + amountOf(values, 'memory.bytes') / 2 ** 40,
    evidence: ['memory.stallShare', 'memory.majorFaultsPerSecond', 'memory.bytes', 'memory.limitBytes'],
    finer: [],
  },
  'io-blocking': {
    threshold: 0.2,
    shareOf: shareIn('io'),
    costOf: shareIn('io'),
    weightOf: (values) => amountOf(values, 'wait.io'),
    needs: 'io',
    evidence: ['wait.io', 'blocked.disk', 'io.readBytesPerSecond', 'io.writeBytesPerSecond', 'cpu.cores'],
    finer: ['threads', 'waits'],
  },
  'small-io': {
    threshold: 0.2,
    shareOf: (job) => smallIoShareOf(job, true),
    // Time spent blocked is already charged to io-blocking.
    costOf: (job) => smallIoShareOf(job, false),
    weightOf: (values) => amountOf(values, 'io.callsPerSecond'),
    evidence: ['io.callsPerSecond', 'io.readBytesPerSecond', 'io.writeBytesPerSecond', 'cpu.systemCores'],
    finer: [],
  },
};

export const DEFAULT_THRESHOLDS = Object.fromEntries(
  Object.entries(TESTS).map(([hypothesis, { threshold }]) => [hypothesis, threshold]),
) as Record<Hypothesis, number>;
