// How much of a host a new job could have, and whether that is enough.
import { type Allocation, type Host, ownerCoresOf, type Resources } from '@scansion/protocol';
import type { Waiting } from './decide.ts';

export interface Room extends Resources {
  jobs: number;
  /** `memoryBytes` is the lesser of these: what is offered and not reserved, and what the machine has. */
  unreservedBytes: number;
  machineBytes: number;
  /** The largest allocation that fits, for each of the SOURCES of its figure. */
  mostCores: number[];
  mostBytes: number[];
}

export interface Space {
  size: Resources;
  reserved: Resources;
  ownerCores: number;
  now: Room;
  /** Once the pool's jobs on it have ended. */
  emptied: Room;
  availableBytes: number;
  /** What was reserved before a job ended. The smoothed report goes on counting that memory as used for a while. */
  lingering: { bytes: number; untilAt: number };
}

/**
 * A request is firm. A figure from the model or a default is an estimate, which shrinks to fit a smaller host by taking
 * all of it, though never below the job's `leastBytesOf`. A retry does not shrink, since the job has died with less.
 */
export const SOURCES = { request: 0, retry: 1, model: 2, default: 2 };

const LINGER_MS = 60_000;
/** No machine has all its memory available, so this much of what it offers must do for a figure of our own. */
const ENOUGH_OF_A_HOST = 2 / 3;

function lingeringOf(host: Host, reservedBytes: number, before: Space | undefined): Space['lingering'] {
  if (before && reservedBytes < before.reserved.memoryBytes) {
    const bytes = Math.max(before.lingering.bytes, before.reserved.memoryBytes);
    return { bytes, untilAt: host.lastHeardAt + LINGER_MS };
  }
  return before && host.lastHeardAt < before.lingering.untilAt ? before.lingering : { bytes: 0, untilAt: 0 };
}

/**
 * What the machine would have available without the pool's jobs. A report does not say whose memory is in use, so the
 * owner's part is taken to be unchanged until the figures rule that out. Thus a job that has not yet touched its memory
 * is counted, and one that has is not counted twice.
 */
function bytesBesideOwner(availableBytes: number, mostOursBytes: number, before: Space | undefined): number {
  if (!before) return availableBytes + mostOursBytes;
  const earlier = before.emptied.machineBytes;
  const ours = earlier - (availableBytes > earlier ? before.availableBytes : availableBytes);
  return availableBytes + Math.min(ours, mostOursBytes);
}

export function spaceOf(host: Host, before?: Space): Space {
  const reserved = { cores: 0, memoryBytes: 0 };
  for (const job of host.jobs) {
    reserved.cores += job.cores;
    reserved.memoryBytes += job.memoryBytes;
  }
  const ownerCores = ownerCoresOf(host);
  const availableBytes = host.load.memoryAvailableBytes;
  const lingering = lingeringOf(host, reserved.memoryBytes, before);
  const mostOursBytes = Math.max(reserved.memoryBytes, lingering.bytes);
  const besideOwnerBytes = bytesBesideOwner(availableBytes, mostOursBytes, before);
  const roomOf = (jobs: number, taken: Resources, machineBytes: number): Room => {
    const unreservedBytes = Math.max(0, host.memoryBytes - taken.memoryBytes);
    const cores = Math.max(0, host.cores - ownerCores - taken.cores);
    const memoryBytes = Math.min(unreservedBytes, machineBytes);
    const estimatedCores = cores >= Math.max(1, host.cores - ownerCores) ? Number.POSITIVE_INFINITY : cores;
    const retriedBytes = machineBytes >= ENOUGH_OF_A_HOST * host.memoryBytes ? unreservedBytes : memoryBytes;
    const estimatedBytes = retriedBytes >= host.memoryBytes ? Number.POSITIVE_INFINITY : retriedBytes;
    const mostCores = [cores, cores, estimatedCores];
    const mostBytes = [memoryBytes, retriedBytes, estimatedBytes];
    return { jobs, cores, memoryBytes, unreservedBytes, machineBytes, mostCores, mostBytes };
  };
  const leftBytes = Math.max(0, Math.min(availableBytes, besideOwnerBytes - reserved.memoryBytes));
  return {
    size: { cores: host.cores, memoryBytes: host.memoryBytes },
    reserved,
    ownerCores,
    now: roomOf(host.jobs.length, reserved, leftBytes),
    emptied: roomOf(0, { cores: 0, memoryBytes: 0 }, besideOwnerBytes),
    availableBytes,
    lingering,
  };
}

export function coresNeeded({ cores, coresFrom }: Allocation, { emptied }: Space): number {
  return coresFrom === 'request' ? cores : Math.min(cores, Math.max(1, emptied.cores));
}

const isFirm = ({ memoryFrom }: Allocation) => memoryFrom === 'request' || memoryFrom === 'retry';

/** The part of an estimate that earlier runs really used, and so must be free. Only the margin above it may be given up. */
export function leastBytesOf({ allocation, predicted }: Waiting): number {
  return isFirm(allocation) ? 0 : Math.min(allocation.memoryBytes, predicted?.memoryBytes?.expected ?? 0);
}

export function bytesNeeded(job: Waiting, { size }: Space): number {
  const { memoryBytes } = job.allocation;
  return isFirm(job.allocation) ? memoryBytes : Math.max(leastBytesOf(job), Math.min(memoryBytes, size.memoryBytes));
}

export function reservationOf({ cores, memoryBytes }: Resources, size: Resources): Resources {
  return { cores: Math.min(cores, size.cores), memoryBytes: Math.min(memoryBytes, size.memoryBytes) };
}

export function hasCores({ cores, coresFrom }: Allocation, { mostCores }: Room): boolean {
  return cores <= (mostCores[SOURCES[coresFrom]] ?? 0);
}

export function hasMemory(job: Waiting, room: Room): boolean {
  const { memoryBytes, memoryFrom } = job.allocation;
  return memoryBytes <= (room.mostBytes[SOURCES[memoryFrom]] ?? 0) && leastBytesOf(job) <= room.memoryBytes;
}

/** The share of its allocation that a job would get: 1 where it truly fits. */
export function fitOf({ cores, memoryBytes }: Allocation, room: Room): number {
  return Math.min(1, room.cores / cores, memoryBytes > 0 ? room.memoryBytes / memoryBytes : 1);
}
