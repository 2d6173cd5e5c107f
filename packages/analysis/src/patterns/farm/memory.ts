// How many workers the job's memory holds. Every worker is taken to be at its peak at once, since tasks fall into step.

import type { MemoryGrant } from '../../grant.ts';
import { meanOf, type Reading, secondsOf } from '../../reading.ts';
import type { MemoryFit } from '../pattern.ts';

/** Growth may take this share of the host's available memory, which others want too. */
const HOST_SHARE = 0.8;
/** The rest of the job's own limit is for the pages of its programs, and the kernel's. */
const LIMIT_SHARE = 0.95;
/** Memory that rises with every sample, and has shown no peak yet, is expected to go on for this long. */
const RISING_SECONDS = 60;

const bytesOf = ({ values }: Reading) => values['memory.bytes'] ?? 0;
const taskPeakOf = (window: readonly Reading[]) => window.at(-1)?.values['farm.taskPeakBytes'];

/** What the job may have in all: its limit, less what others in the same cgroup hold. */
function capacityOf(window: readonly Reading[], grant: MemoryGrant | null) {
  const cgroupBytes = window.at(-1)?.values['memory.limitBytes'] ?? Infinity;
  // The job and its cgroup are read a moment apart, in which a task may come or go.
  const sums = window.map((one) => bytesOf(one) + (one.values['memory.roomBytes'] ?? Infinity)).sort((a, b) => a - b);
  const inCgroup = Math.min(cgroupBytes, sums[(sums.length - 1) >> 1] ?? Infinity);
  const inGrant = grant ? grant.bytes - grant.starterBytes : Infinity;
  return grant && inGrant < inCgroup
    ? { limitBytes: grant.bytes, bytes: inGrant }
    : { limitBytes: cgroupBytes, bytes: inCgroup };
}

function steadyRiseOf(window: readonly Reading[]): number {
  const rates = window.slice(1).map((one, at) => (bytesOf(one) - bytesOf(window[at] ?? one)) / secondsOf(one));
  return rates.length > 0 ? Math.max(0, Math.min(...rates)) : 0;
}

/** All of the job's memory is put down to the workers that were busy, which errs towards fewer. */
export function memoryFitOf(
  window: readonly Reading[],
  workers: number,
  busyWorkers: number,
  grant: MemoryGrant | null,
): MemoryFit {
  const taskPeakBytes = taskPeakOf(window);
  const comingBytes = taskPeakBytes === undefined ? steadyRiseOf(window) * RISING_SECONDS : 0;
  const jobBytes = Math.max(1, ...window.map(bytesOf)) + comingBytes;
  const workerBytes = Math.max(taskPeakBytes ?? 0, jobBytes / Math.max(1, Math.round(busyWorkers)));
  const onHost = Math.floor((HOST_SHARE * (meanOf(window, 'host.memoryAvailableBytes') ?? Infinity)) / workerBytes);
  const { bytes, limitBytes } = capacityOf(window, grant);
  const inLimit = Math.max(0, Math.floor((LIMIT_SHARE * bytes) / workerBytes) - workers);
  return inLimit <= onHost && limitBytes < Infinity
    ? { spareWorkers: inLimit, workerBytes, limitBytes }
    : { spareWorkers: onHost, workerBytes, limitBytes: undefined };
}

/** The count that fits the job's limit, if this many workers would pass it. Tasks may grow as a job goes on. */
export function overflowOf(window: readonly Reading[], workers: number, grant: MemoryGrant | null) {
  const shareOf = (one: Reading) =>
    bytesOf(one) / Math.max(1, one.values['farm.workers'] ?? Infinity, Math.ceil(one.values['farm.busyWorkers'] ?? 0));
  const workerBytes = Math.max(taskPeakOf(window) ?? 0, ...window.map(shareOf));
  const { bytes, limitBytes } = capacityOf(window, grant);
  if (workers * workerBytes <= bytes) return undefined;
  return { fits: Math.floor((LIMIT_SHARE * bytes) / workerBytes), workerBytes, limitBytes };
}
