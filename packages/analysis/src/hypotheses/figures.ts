// Figures that several hypotheses read.

import { format, formatNumber, type Metric, type MetricValues } from '@scansion/protocol';
import { amountOf, computingOf, timeSpentOf, totalOf } from '../time-spent.ts';
import type { Hypothesis } from './hypothesis.ts';

const LEAST_PAGE_INS_PER_SECOND = 30;

export function shareIn(use: 'running' | 'waiting' | 'io' | 'sync'): (job: MetricValues) => number {
  return (job) => {
    const account = timeSpentOf(job);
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

/** An amount in cores, as a share of the job's busy cores, or of one core if it keeps less busy. */
export const shareOfBusy = (job: MetricValues, cores: number): number =>
  Math.min(1, cores / Math.max(1, amountOf(job, 'cpu.cores')));

/** An amount in cores, as a share of the job's OpenMP threads. */
export const shareOfTeam = (job: MetricValues, metric: Metric): number =>
  Math.min(1, amountOf(job, metric) / (amountOf(job, 'team.threads') || 1));

export const spinningOf = (job: MetricValues): number =>
  amountOf(job, 'wait.spinningCores') + amountOf(job, 'code.idleSpinningCores');

export const formatRate = (perSecond: number): string => formatNumber(Number(perSecond.toPrecision(2)));

/** What the job may use: its limit, or else what it has and what the host has left. */
export function roomOf(job: MetricValues): number {
  const onHost = amountOf(job, 'memory.bytes') + (job['host.memoryAvailableBytes'] ?? Infinity);
  return Math.min(job['memory.limitBytes'] ?? Infinity, onHost);
}

/** The others may be busy only with waiting for this one, as ranks are inside NCCL. */
export const gpuBusyShareOf = (job: MetricValues): number => amountOf(job, 'gpu.leastBusyShare');

/** A job cannot end before its GPUs have done their work, so nothing on the CPU costs it more than the rest of the time. */
export const besideGpus = ({ isOfGpu, isRisk }: Hypothesis, job: MetricValues, share: number): number =>
  isOfGpu || isRisk || !job['gpu.workingCards'] ? share : Math.min(share, 1 - gpuBusyShareOf(job));
