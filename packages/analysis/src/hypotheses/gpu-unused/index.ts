import { formatCount } from '@scansion/protocol';
import { amountOf } from '../../time-spent.ts';
import type { Hypothesis } from '../hypothesis.ts';

/** A framework takes about this long to load, before it can use a card. */
const LOADING_SECONDS = 30;

interface Diagnosis {
  kind: 'given' | 'opened' | 'some';
  unused: number;
  cards: number;
}

export const gpuUnused: Hypothesis<Diagnosis> = {
  id: 'gpu-unused',
  statement: 'It has a GPU that it has not used.',
  severity: (job) => (amountOf(job, 'gpu.unusedSeconds') >= LOADING_SECONDS ? 'warning' : 'info'),
  loses: [],
  isOfGpu: true,
  isOfWholeRun: true,
  shareOf: (job) => amountOf(job, 'gpu.unusedCards') / (job['gpu.cards'] || 1),
  threshold: 0.06,
  whole: 'of its GPUs',
  weightOf: () => 0,
  finer: [],
  // Whether the job would be faster on it cannot be known.
  costOf: () => 0,
  evidence: ['gpu.unusedCards', 'gpu.cards', 'gpu.openedCards', 'gpu.memoryBytes', 'gpu.watts'],
  plotted: ['gpu.unusedCards', 'gpu.busyCards'],

  diagnose({ job }) {
    const [unused, cards] = [Math.round(amountOf(job, 'gpu.unusedCards')), Math.round(amountOf(job, 'gpu.cards'))];
    const kind = unused < cards ? 'some' : amountOf(job, 'gpu.openedCards') >= 0.5 ? 'opened' : 'given';
    return { kind, unused, cards };
  },

  describe({ kind, unused, cards }, who) {
    const [gpus, them] = cards === 1 ? ['a GPU', 'it'] : [formatCount(cards, 'GPU'), 'them'];
    if (kind === 'some') return `${who} has ${gpus}, and has run nothing on ${unused} of them.`;
    return kind === 'opened'
      ? `${who} has opened ${gpus}, and has run nothing measurable on ${them}.`
      : `${who} was given ${gpus}, and has not used ${them}.`;
  },
};
