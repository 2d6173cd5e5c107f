import { formatCount, formatNumber, type MetricValues } from '@scansion/protocol';
import { accountOf, amountOf, totalOf } from '../../account.ts';
import { percent, shareIn, shareOfOwn, tenths } from '../figures.ts';
import type { Hypothesis } from '../hypothesis.ts';

const THROTTLED_SHARE = 0.2;
/** A few more threads than cores keep the cores full, and cost nothing. */
const TOLERATED_THREADS_PER_CORE = 1.75;

interface Starvation {
  kind: 'quota' | 'others' | 'threads' | 'placement';
  wantedCores: number;
  othersCores: number;
  reachableCores: number;
}

function starvationOf(job: MetricValues): Starvation {
  const [cores, usable] = [amountOf(job, 'cpu.cores'), job['cpu.usableCores'] ?? Infinity];
  const wantedCores = cores + amountOf(job, 'cpu.waitingThreads');
  const othersCores = Math.max(0, usable - cores - (job['host.idleCores'] ?? usable));
  const isThrottled = amountOf(job, 'cpu.throttledShare') >= THROTTLED_SHARE;
  const reachableCores = Math.min(wantedCores, isThrottled ? (job['host.cores'] ?? wantedCores) : usable);
  const isCrowdedOut = Math.min(othersCores, reachableCores - cores) >= 0.25 * reachableCores;
  const kind = isThrottled ? 'quota' : isCrowdedOut ? 'others' : wantedCores > usable ? 'threads' : 'placement';
  return { kind, wantedCores, othersCores, reachableCores };
}

export const cpuStarved: Hypothesis<Starvation & { share: number; usableCores: number }> = {
  id: 'cpu-starved',
  statement: 'Its threads could run, but get no core.',
  severity: 'warning',
  shareOf(job) {
    const { kind, wantedCores } = starvationOf(job);
    const isTolerated = wantedCores < TOLERATED_THREADS_PER_CORE * amountOf(job, 'cpu.usableCores');
    return isTolerated && kind === 'threads' ? 0 : shareIn('waiting')(job);
  },
  threshold: 0.3,
  needs: 'waiting',
  weightOf: (values) => amountOf(values, 'cpu.waitingThreads'),
  finer: ['threads'],
  /** Threads that wait for cores which the job itself keeps full cost it nothing. */
  costOf(job) {
    const missedCores = Math.max(0, starvationOf(job).reachableCores - amountOf(job, 'cpu.cores'));
    const account = accountOf(job);
    return missedCores / (totalOf(account) - account.waiting + missedCores || 1);
  },
  evidence: ['cpu.waitingThreads', 'cpu.cores', 'cpu.usableCores', 'cpu.throttledShare', 'host.busyCores'],
  plotted: ['cpu.waitingThreads', 'cpu.cores', 'cpu.throttledShare'],

  diagnose: ({ job, own }) => ({
    ...starvationOf(job),
    share: shareOfOwn(own, 'cpu.waitingThreads'),
    usableCores: amountOf(job, 'cpu.usableCores'),
  }),

  describe({ kind, share, usableCores, wantedCores, othersCores }, who) {
    const usable = formatCount(usableCores, 'core');
    const why = {
      quota: `its CPU quota allows only ${usable}`,
      others: `other programs take ${formatNumber(tenths(othersCores))} of its ${usable}`,
      threads: `${Math.round(wantedCores)} busy threads share ${usable}`,
      placement: 'its threads queue on one core while another is free',
    }[kind];
    return `${who} waits for a core ${percent(share)} of the time: ${why}.`;
  },
};
