import { format, formatBriefSeconds, formatBytes, type MetricValues } from '@scansion/protocol';
import { amountOf } from '../../time-spent.ts';
import { roomOf } from '../figures.ts';
import type { Hypothesis } from '../hypothesis.ts';

/** Many a program fills memory for a while. It is a fault once the limit is near, or the climb has gone on for long. */
const FAULT = { leftSeconds: 1800, afterSeconds: 120, laterLeftSeconds: 7 * 24 * 3600 };

const rateOf = (values: MetricValues) => amountOf(values, 'memory.growthBytesPerSecond');
const secondsLeftOf = (job: MetricValues) => Math.max(0, roomOf(job) - amountOf(job, 'memory.bytes')) / rateOf(job);

interface Diagnosis {
  kind: 'limit' | 'host';
  bytesPerSecond: number;
  roomBytes: number;
  secondsLeft: number;
}

export const memoryGrowth: Hypothesis<Diagnosis> = {
  id: 'memory-growth',
  statement: 'Its memory climbs steadily.',
  severity(job) {
    const isLong = amountOf(job, 'memory.growthSeconds') > FAULT.afterSeconds;
    return secondsLeftOf(job) < (isLong ? FAULT.laterLeftSeconds : FAULT.leftSeconds) ? 'warning' : 'info';
  },
  loses: [],
  isRisk: true,
  unseenSeconds: 'memory.growthSeconds',
  shareOf: (job) => Number(rateOf(job) > 0),
  threshold: 0.5,
  weightOf: rateOf,
  finer: [],
  costOf: () => 0,
  evidence: ['memory.growthBytesPerSecond', 'memory.bytes', 'memory.limitBytes', 'host.memoryAvailableBytes'],
  plotted: ['memory.bytes', 'memory.limitBytes'],
  diagnose: ({ job }) => ({
    kind: job['memory.limitBytes'] === roomOf(job) ? 'limit' : 'host',
    bytesPerSecond: rateOf(job),
    roomBytes: roomOf(job),
    secondsLeft: secondsLeftOf(job),
  }),
  describe({ kind, bytesPerSecond, roomBytes, secondsLeft }, who) {
    const bound =
      kind === 'limit'
        ? `its limit of ${formatBytes(roomBytes)}`
        : `the ${formatBytes(roomBytes)} that the host can give`;
    const left = Number.isFinite(secondsLeft)
      ? ` At that rate it reaches ${bound} in ${formatBriefSeconds(Number(secondsLeft.toPrecision(2)))}.`
      : '';
    return `${who} takes ever more memory, ${format(bytesPerSecond, 'bytes/s')} steadily.${left}`;
  },
};
