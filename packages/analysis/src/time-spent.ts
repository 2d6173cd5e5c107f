// Where one focus's time went in one sample, in threads.
import type { Metric, MetricValues, TimeSpent, TimeUse } from '@scansion/protocol';

/** Fewer than this could make no wait a finding. */
const LEAST_HIDDEN_THREADS = 0.2;

export const amountOf = (values: MetricValues | undefined, metric: Metric): number => values?.[metric] ?? 0;

/** A rank that spins inside MPI is not computing, nor is a thread inside the CUDA driver. */
export function computingOf(values: MetricValues): number {
  const cores = amountOf(values, 'cpu.cores');
  return Math.max(
    0,
    cores * (values['mpi.usefulShare'] ?? 1) -
      amountOf(values, 'wait.spinningCores') -
      amountOf(values, 'gpu.driverCores'),
  );
}

/** Of the whole job on one host. A wait costs time only as far as it leaves a core without work. */
export function timeSpentOf(job: MetricValues): TimeSpent {
  const [running, waiting] = [computingOf(job), amountOf(job, 'cpu.waitingThreads')];
  const [io, sync] = [amountOf(job, 'wait.io'), amountOf(job, 'wait.sync')];
  const spareCores = Math.max(0, (job['cpu.usableCores'] ?? Infinity) - running);
  const felt = Math.min(1, spareCores / (io + sync || 1));
  const idle = Math.max(0, 1 - running - waiting - (io + sync) * felt);
  return { running, waiting, io: io * felt, sync: sync * felt, idle };
}

/** The uses that the kernel did not tell of in this sample. Their time is in `idle`. */
export function unmeasuredOf(job: MetricValues): TimeUse[] {
  const lacksWaiting = amountOf(job, 'processes.count') > 0 && job['cpu.waitingThreads'] === undefined;
  const hasHidden = amountOf(job, 'wait.unknown') >= LEAST_HIDDEN_THREADS;
  return [...(lacksWaiting ? (['waiting'] as const) : []), ...(hasHidden ? (['io', 'sync'] as const) : [])];
}

/** Never under one thread, so a job that mostly sleeps has no large share of anything else. */
export function totalOf({ running, waiting, io, sync, idle }: TimeSpent): number {
  return running + waiting + io + sync + idle;
}
