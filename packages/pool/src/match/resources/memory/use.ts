// A report does not say whose memory is in use, so the owner's part is taken to be unchanged until the figures rule that
// out. Thus a job that has not yet touched its memory is counted, and one that has is not counted twice.
import { type Host, reservedOn } from '@scansion/protocol';

const LINGER_MS = 60_000;

export interface MemoryUse {
  availableBytes: number;
  reservedBytes: number;
  /** What the machine would have available without the pool's jobs. */
  besideOwnerBytes: number;
  /** What was reserved before a job ended. The smoothed report goes on counting that memory as used for a while. */
  lingering: { bytes: number; untilAt: number };
}

function lingeringOf(host: Host, reservedBytes: number, before: MemoryUse | undefined): MemoryUse['lingering'] {
  if (before && reservedBytes < before.reservedBytes) {
    return { bytes: Math.max(before.lingering.bytes, before.reservedBytes), untilAt: host.lastHeardAt + LINGER_MS };
  }
  return before && host.lastHeardAt < before.lingering.untilAt ? before.lingering : { bytes: 0, untilAt: 0 };
}

function usedByPoolSince(before: MemoryUse, availableBytes: number): number {
  const earlier = before.besideOwnerBytes;
  return earlier - (availableBytes > earlier ? before.availableBytes : availableBytes);
}

export function memoryUseOf(host: Host, before: MemoryUse | undefined): MemoryUse {
  const [availableBytes, reservedBytes] = [host.load.memoryAvailableBytes, reservedOn(host).memoryBytes];
  const lingering = lingeringOf(host, reservedBytes, before);
  const mostOursBytes = Math.max(reservedBytes, lingering.bytes);
  const oursBytes = before ? Math.min(usedByPoolSince(before, availableBytes), mostOursBytes) : mostOursBytes;
  return { availableBytes, reservedBytes, besideOwnerBytes: availableBytes + oursBytes, lingering };
}
