import { formatCount, formatNumber, type MetricValues } from '@scansion/protocol';
import { amountOf } from '../../time-spent.ts';
import { percent, tenths } from '../figures.ts';
import type { Facts, Hypothesis } from '../hypothesis.ts';

const ONE_THREAD = 1.15;

const workingOf = (values: MetricValues) =>
  amountOf(values, 'cpu.cores') - amountOf(values, 'code.idleSpinningCores') - amountOf(values, 'gpu.driverCores');

/** The share of the time that would be saved if its computing were spread over all its cores. */
function savingOf(job: MetricValues): number {
  const [working, usable] = [workingOf(job), amountOf(job, 'cpu.usableCores')];
  const wanted = Math.max(1, working + amountOf(job, 'cpu.waitingThreads'));
  return usable > wanted ? Math.min(1, wanted > 1 ? 1 : working) * (1 - wanted / usable) : 0;
}

interface Diagnosis {
  kind: 'one-thread' | 'few-threads';
  cores: number;
  usableCores: number;
  hot: Facts['where'];
}

export const idleCores: Hypothesis<Diagnosis> = {
  id: 'idle-cores',
  statement: 'It computes on fewer cores than it was given.',
  severity: 'info',
  loses: ['idle'],
  shareOf: (job) => (workingOf(job) > 0.5 ? savingOf(job) : 0),
  threshold: 0.3,
  weightOf: workingOf,
  finer: ['profile'],
  costOf: savingOf,
  evidence: ['cpu.cores', 'cpu.usableCores', 'code.idleSpinningCores'],
  plotted: ['cpu.cores', 'cpu.usableCores'],
  readsOnlyEvidence: true,
  diagnose({ job, where }) {
    const cores = workingOf(job);
    return {
      kind: cores < ONE_THREAD ? 'one-thread' : 'few-threads',
      cores,
      usableCores: amountOf(job, 'cpu.usableCores'),
      hot: where,
    };
  },
  describe({ kind, cores, usableCores, hot }, who) {
    const use = `${kind === 'one-thread' ? 'one' : formatNumber(tenths(cores))} of its ${formatCount(Math.round(usableCores), 'core')}`;
    return `${who} works on only ${use}${hot ? `, ${percent(hot.share)} of it in ${hot.name}` : ''}.`;
  },
};
