import { formatCount, formatNumber, USEFUL_FINDING } from '@scansion/protocol';
import { computingOf } from '../../time-spent.ts';
import { percent, shareIn, tenths } from '../figures.ts';
import type { Facts, Hypothesis } from '../hypothesis.ts';

interface Diagnosis {
  kind: 'computing';
  cores: number;
  usableCores: number | undefined;
  hot: Facts['where'];
}

export const cpuBound: Hypothesis<Diagnosis> = {
  id: USEFUL_FINDING,
  statement: 'Its time goes to computing.',
  severity: 'info',
  loses: ['useful'],
  shareOf: shareIn('running'),
  threshold: 0.3,
  needsMpiProbe: true,
  weightOf: computingOf,
  finer: ['threads', 'profile'],
  costOf: shareIn('running'),
  evidence: ['cpu.cores', 'wait.spinningCores', 'mpi.usefulShare', 'cpu.usableCores'],
  plotted: ['cpu.cores', 'cpu.systemCores', 'mpi.usefulShare'],
  // Nearly every job has this one all the time.
  readsOnlyEvidence: true,

  diagnose({ job, own, where }) {
    const usableCores = job['cpu.usableCores'];
    return { kind: 'computing', cores: Math.min(computingOf(own), usableCores ?? Infinity), usableCores, hot: where };
  },

  describe({ cores, usableCores, hot }, who) {
    const use = usableCores
      ? `${formatNumber(tenths(cores))} of ${formatCount(usableCores, 'core')}`
      : formatCount(tenths(cores), 'core');
    return `${who} computes on ${use}${hot ? `, ${percent(hot.share)} of it in ${hot.name}` : ''}.`;
  },
};
