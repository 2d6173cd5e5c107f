import { formatBytes, freeOn, type Host, reservedOn, spareBytesOf } from '@scansion/protocol';
import { type Ask, type Free, type Resource, SOURCES, type Supply } from '../resource.ts';
import { type MemoryUse, memoryUseOf } from './use.ts';

/** No machine has all its memory available, so this much of what it offers must do for a figure of our own. */
const ENOUGH_OF_A_HOST = 2 / 3;

const isFirm = (source: Ask['source']) => source === SOURCES.request || source === SOURCES.retry;
const unreservedBytesOf = (host: Host) => Math.max(0, host.memoryBytes - reservedOn(host).memoryBytes);

function freeOf(host: Host): Free {
  const amount = freeOn(host).memoryBytes;
  const retried = spareBytesOf(host) >= ENOUGH_OF_A_HOST * host.memoryBytes ? unreservedBytesOf(host) : amount;
  return { amount, most: [amount, retried, retried >= host.memoryBytes ? Number.POSITIVE_INFINITY : retried] };
}

export const memory = {
  key: 'memoryBytes',
  format: formatBytes,

  askOf({ allocation: { memoryBytes: amount, memoryFrom }, predicted }) {
    const source = SOURCES[memoryFrom];
    const least = isFirm(source) ? 0 : Math.min(amount, predicted?.memoryBytes?.expected ?? 0);
    return { amount, source, least, text: formatBytes(amount) };
  },

  supplyOf(host, before) {
    const use = memoryUseOf(host, before?.use);
    const { availableBytes, reservedBytes, besideOwnerBytes } = use;
    const estimates = { untouchedBytes: Math.max(0, reservedBytes - (besideOwnerBytes - availableBytes)) };
    const now = freeOf({ ...host, ...estimates });
    const load = { ...host.load, memoryAvailableBytes: besideOwnerBytes };
    const taker =
      now.amount < unreservedBytesOf(host)
        ? 'the machine has no more to give'
        : `pool jobs have ${formatBytes(reservedBytes)}`;
    return {
      now,
      emptied: freeOf({ ...host, load, jobs: [], untouchedBytes: 0 }),
      freeText: `${formatBytes(now.amount)} of ${formatBytes(host.memoryBytes)} free (${taker})`,
      estimates,
      use,
    };
  },

  needed: ({ amount, source, least }, host) =>
    isFirm(source) ? amount : Math.max(least, Math.min(amount, host.memoryBytes)),

  formatNeed(needed, has, ask) {
    const text = needed === ask.amount ? ask.text : formatBytes(needed);
    // Two sizes that differ may round to the same figure.
    return needed < has * 1.01 && text === formatBytes(has) ? `${formatBytes(needed - has)} more` : text;
  },
} satisfies Resource<Supply & { use: MemoryUse }>;
