// What one card did for the job in one sample. It does no I/O.
import type { CardProcess, CardReading, Owner } from '@scansion/gpu';
import type { ByGpuClass } from '@scansion/protocol';
import { sum } from '../sum.ts';

/** The driver keeps up to this much of a card for itself. */
const RESERVED_BYTES = 1.5 * 2 ** 30;

export interface Split {
  /** They add up to 1. */
  shares: ByGpuClass;
  /** Whether a process of the job has a context on it. */
  isOpen: boolean;
  /** Whether nobody else is seen on it, so that its power is the job's. */
  isAlone: boolean;
  memoryBytes: number | null;
}

export const UNKNOWN: ByGpuClass = { busy: 0, idle: 0, shared: 0, unknown: 1 };

export function splitCard(card: CardReading, ownerOf: (pid: number) => Owner, isReserved: boolean): Split {
  const { busy, processes, shares, usedBytes } = card;
  const own = processes?.filter(({ pid }) => ownerOf(pid) === 'job') ?? [];
  // A display server is on every card, and mostly draws nothing.
  const isActive = ({ pid, isCompute }: CardProcess) => isCompute || shares?.some(([each]) => each === pid);
  const others = processes?.filter((each) => ownerOf(each.pid) !== 'job' && isActive(each)) ?? [];
  const hasSizes = processes?.every(({ memoryBytes }) => memoryBytes !== null) ?? false;
  const ownBytes = sum(own, ({ memoryBytes }) => memoryBytes ?? 0);
  // In a container, newer drivers list only its own processes. The rest still take memory, and have samples.
  const unlistedBytes = hasSizes ? (usedBytes ?? 0) - sum(processes ?? [], ({ memoryBytes }) => memoryBytes ?? 0) : 0;
  const hasHidden = unlistedBytes > RESERVED_BYTES || (own.length > 0 && (shares?.length ?? 0) > own.length);
  const isAlone = processes ? others.length === 0 && (isReserved || !hasHidden) : isReserved;
  const isOpen = own.length > 0;
  const memoryBytes =
    processes && own.every((each) => each.memoryBytes !== null) ? ownBytes : isAlone ? usedBytes : null;
  const split = (given: Partial<ByGpuClass>) => ({
    shares: { ...UNKNOWN, unknown: 0, ...given },
    isOpen,
    isAlone,
    memoryBytes,
  });

  if (busy === null) return split(isAlone && processes && !isOpen ? { idle: 1 } : UNKNOWN);
  if (isAlone) return split({ [isOpen || isReserved ? 'busy' : 'unknown']: busy, idle: 1 - busy });
  // Such a process may work for the job, as one does that it starts through a container's daemon.
  if (!isOpen) return split(UNKNOWN);
  const isListed = (pid: number) => processes?.some((each) => each.pid === pid && ownerOf(pid) !== 'unknown');
  if (!shares?.every(([pid]) => isListed(pid)) || (shares.length === 0 && busy > 0))
    return split({ unknown: busy, idle: 1 - busy });
  const part = (isOwn: boolean) => sum(shares, ([pid, share]) => ((ownerOf(pid) === 'job') === isOwn ? share : 0));
  const ownBusy = (busy * part(true)) / (part(true) + part(false) || 1);
  return split({ busy: ownBusy, shared: busy - ownBusy, idle: 1 - busy });
}
