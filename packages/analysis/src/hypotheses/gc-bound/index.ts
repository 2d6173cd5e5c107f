import { formatBytes, type MetricValues } from '@scansion/protocol';
import { amountOf } from '../../time-spent.ts';
import { percent, shareOfBusy } from '../figures.ts';
import type { Hypothesis } from '../hypothesis.ts';

const shareOf = (values: MetricValues) => shareOfBusy(values, amountOf(values, 'runtime.gcCores'));

export const gcBound: Hypothesis<{ kind: 'collecting'; share: number; heapBytes: number; limitBytes: number }> = {
  id: 'gc-bound',
  statement: "Its runtime's garbage collector takes the time.",
  severity: 'warning',
  loses: ['runtime'],
  shareOf,
  threshold: 0.35,
  whole: 'of its CPU time',
  needsSamples: true,
  weightOf: (values) => amountOf(values, 'runtime.gcCores'),
  finer: [],
  costOf: shareOf,
  // The program waits for the collector's threads, which also fault fresh pages in.
  explains: ['sync-waiting', 'kernel-bound', 'cpu-starved'],
  evidence: [
    'runtime.gcCores',
    'cpu.cores',
    'runtime.heapBytes',
    'runtime.heapLimitBytes',
    'host.memoryAvailableBytes',
  ],
  plotted: ['runtime.gcCores', 'cpu.cores', 'runtime.heapBytes'],
  diagnose: ({ own }) => ({
    kind: 'collecting',
    share: shareOf(own),
    heapBytes: amountOf(own, 'runtime.heapBytes'),
    limitBytes: amountOf(own, 'runtime.heapLimitBytes'),
  }),
  describe({ share, heapBytes, limitBytes }, who) {
    const limit = limitBytes > 0 ? `its heap's limit is ${formatBytes(limitBytes)}` : 'no limit is set on its heap';
    const heap = heapBytes > 0 ? `: it holds ${formatBytes(heapBytes)}, and ${limit}` : '';
    return `${who} spends ${percent(share)} of its CPU time collecting garbage${heap}.`;
  },
};
