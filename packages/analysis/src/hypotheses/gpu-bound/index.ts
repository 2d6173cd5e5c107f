import { formatCount, GPU_BOUND } from '@scansion/protocol';
import { amountOf } from '../../time-spent.ts';
import { gpuBusyShareOf, percent } from '../figures.ts';
import type { Hypothesis } from '../hypothesis.ts';

interface Diagnosis {
  kind: 'full' | 'throttled';
  share: number;
  cards: number;
}

export const gpuBound: Hypothesis<Diagnosis> = {
  id: GPU_BOUND,
  statement: 'Its GPU always has a kernel to run.',
  severity: 'info',
  loses: [],
  isOfGpu: true,
  shareOf: gpuBusyShareOf,
  threshold: 0.8,
  whole: "of its GPUs' time",
  weightOf: (values) => amountOf(values, 'gpu.processes'),
  finer: [],
  costOf: gpuBusyShareOf,
  evidence: ['gpu.busyCards', 'gpu.workingCards', 'gpu.throttledCards', 'gpu.watts', 'gpu.memoryBytes'],
  plotted: ['gpu.busyCards', 'gpu.watts'],

  diagnose: ({ job }) => ({
    kind: amountOf(job, 'gpu.throttledCards') >= 0.5 ? 'throttled' : 'full',
    share: gpuBusyShareOf(job),
    cards: Math.max(1, Math.round(amountOf(job, 'gpu.workingCards'))),
  }),

  describe: ({ kind, share, cards }, who) =>
    `${who} keeps ${cards === 1 ? 'its GPU' : formatCount(cards, 'GPU')} busy ${cards > 1 ? 'at least ' : ''}${percent(share)} of the time` +
    `${kind === 'throttled' ? ', at clocks that power or heat holds down' : ''}. How well its kernels use the card is not measured.`,
};
