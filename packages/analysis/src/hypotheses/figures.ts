// Figures that several hypotheses read.
import { format, type MetricValues } from '@scansion/protocol';
import { accountOf, amountOf, computingOf, totalOf } from '../account.ts';

const LEAST_PAGE_INS_PER_SECOND = 30;

export function shareIn(use: 'running' | 'waiting' | 'io' | 'sync'): (job: MetricValues) => number {
  return (job) => {
    const account = accountOf(job);
    return account[use] / totalOf(account);
  };
}

/** Of the focus's own working threads, or of one thread's time if it has less than one under way. */
export function shareOfOwn(own: MetricValues, wait: 'cpu.waitingThreads' | 'wait.io' | 'wait.sync'): number {
  const waits = amountOf(own, 'cpu.waitingThreads') + amountOf(own, 'wait.io') + amountOf(own, 'wait.sync');
  return amountOf(own, wait) / Math.max(1, computingOf(own) + waits);
}

export function pageInsOf(values: MetricValues): number {
  const rate = amountOf(values, 'memory.majorFaultsPerSecond');
  return rate >= LEAST_PAGE_INS_PER_SECOND ? rate : 0;
}

export const percent = (share: number): string => format(Math.min(1, share), 'share');
export const tenths = (value: number): number => Number(value.toFixed(1));
