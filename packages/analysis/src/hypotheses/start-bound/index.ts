import { formatSeconds, type MetricValues } from '@scansion/protocol';
import { amountOf } from '../../time-spent.ts';
import { formatRate, percent, shareOfBusy } from '../figures.ts';
import type { Hypothesis } from '../hypothesis.ts';

/** One start that takes long is how a program loads. */
const shareOf = (job: MetricValues) =>
  job['processes.startsPerSecond'] ? shareOfBusy(job, amountOf(job, 'runtime.startCores')) : 0;

export const startBound: Hypothesis<{ kind: 'brief-tasks'; share: number; perSecond: number; secondsEach: number }> = {
  id: 'start-bound',
  statement: 'Starting processes takes much of their time.',
  severity: 'warning',
  loses: ['runtime', 'kernel'],
  shareOf,
  threshold: 0.3,
  whole: 'of its CPU time',
  weightOf: (values) => amountOf(values, 'runtime.startCores'),
  finer: [],
  costOf: shareOf,
  // Loading a program is small reads and page faults, and its parent waits for each.
  explains: ['small-io', 'kernel-bound', 'sync-waiting', 'io-blocking', 'cpu-starved'],
  evidence: ['processes.startsPerSecond', 'runtime.startCores', 'cpu.cores', 'cpu.systemCores'],
  plotted: ['processes.startsPerSecond', 'runtime.startCores', 'cpu.cores'],
  diagnose({ job }) {
    const perSecond = amountOf(job, 'processes.startsPerSecond');
    return {
      kind: 'brief-tasks',
      share: shareOf(job),
      perSecond,
      secondsEach: amountOf(job, 'cpu.cores') / (perSecond || 1),
    };
  },
  describe: ({ share, perSecond, secondsEach }, who) =>
    `${who} starts ${formatRate(perSecond)} processes a second, with ${formatSeconds(secondsEach)} of CPU time each, ` +
    `and starting them takes about ${percent(share)} of that. Give each more work.`,
};
