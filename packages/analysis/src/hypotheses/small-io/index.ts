import { formatCount, formatNumber, type MetricValues } from '@scansion/protocol';
import { amountOf, timeSpentOf, totalOf } from '../../time-spent.ts';
import { pageInsOf } from '../figures.ts';
import type { Hypothesis } from '../hypothesis.ts';

/** Half the block that C's streams use. */
const SMALL_CALL_BYTES = 2048;
/** Fewer calls than these cannot account for the time, in the kernel or blocked. */
const LEAST_CALLS_PER_SECOND = { inKernel: 10_000, blocked: 50 };

const callsOf = (values: MetricValues) => amountOf(values, 'io.callsPerSecond');

function bytesPerCallOf(values: MetricValues): number {
  return (amountOf(values, 'io.readBytesPerSecond') + amountOf(values, 'io.writeBytesPerSecond')) / callsOf(values);
}

function smallIoShareOf(job: MetricValues, withBlocked: boolean): number {
  if (!(bytesPerCallOf(job) < SMALL_CALL_BYTES)) return 0;
  const [calls, account] = [callsOf(job), timeSpentOf(job)];
  const inKernel = calls >= LEAST_CALLS_PER_SECOND.inKernel ? amountOf(job, 'cpu.systemCores') : 0;
  const isOnDisk = withBlocked && calls >= LEAST_CALLS_PER_SECOND.blocked && pageInsOf(job) === 0;
  const blocked = isOnDisk ? Math.min(account.io, amountOf(job, 'blocked.disk')) : 0;
  // Waiting for a core is no other use of the time, and must not hide this one.
  return Math.min(1, (inKernel + blocked) / (totalOf(account) - account.waiting || 1));
}

export const smallIo: Hypothesis<{ kind: 'small-calls'; bytesPerCall: number; callsPerSecond: number }> = {
  id: 'small-io',
  statement: 'It reads or writes a few bytes at a time.',
  severity: 'warning',
  loses: ['kernel'],
  shareOf: (job) => smallIoShareOf(job, true),
  threshold: 0.2,
  weightOf: callsOf,
  finer: [],
  // Time spent blocked is already charged to io-blocking.
  costOf: (job) => smallIoShareOf(job, false),
  explains: ['kernel-bound'],
  evidence: ['io.callsPerSecond', 'io.readBytesPerSecond', 'io.writeBytesPerSecond', 'cpu.systemCores'],
  plotted: ['io.callsPerSecond', 'io.readBytesPerSecond', 'io.writeBytesPerSecond'],

  diagnose: ({ own }) => ({
    kind: 'small-calls',
    bytesPerCall: bytesPerCallOf(own) || 0,
    callsPerSecond: callsOf(own),
  }),

  describe({ bytesPerCall, callsPerSecond }, who) {
    const size = formatCount(Math.max(1, Math.round(bytesPerCall)), 'byte');
    const calls = formatNumber(Math.round(callsPerSecond));
    return `${who} reads and writes ${size} at a time, in ${calls} calls a second. Larger blocks would cost less.`;
  },
};
