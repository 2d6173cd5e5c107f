// The account of a job's time: each core that it was given goes to exactly one class.
import { gpuWaitingOf } from './gpus.ts';
import type { Metric, MetricValues } from './metrics.ts';

export const CORE_CLASSES = [
  'useful',
  'spinning',
  'runtime',
  'kernel',
  'starved',
  'blocked',
  'idle',
  'unknown',
] as const;
export type CoreClass = (typeof CORE_CLASSES)[number];
export type ByClass = Record<CoreClass, number>;

/** A loss of less of the run than this is no fault of the run. */
export const MATTERING_SHARE = 0.1;
/** With this share unknown, a verdict says so. */
export const NOTABLY_UNKNOWN = 0.2;
export const USEFUL_FINDING = 'cpu-bound';
export const GPU_BOUND = 'gpu-bound';
/** Whether this finding's time is work, and is not lost. */
export const isWork = (id: string | undefined) => id === USEFUL_FINDING || id === GPU_BOUND;

export const byClass = (amountOf: (name: CoreClass) => number): ByClass => ({
  useful: amountOf('useful'),
  spinning: amountOf('spinning'),
  runtime: amountOf('runtime'),
  kernel: amountOf('kernel'),
  starved: amountOf('starved'),
  blocked: amountOf('blocked'),
  idle: amountOf('idle'),
  unknown: amountOf('unknown'),
});

/** The measurements that each class rests on. */
export const CLASS_EVIDENCE: Record<CoreClass, Metric[]> = {
  useful: ['cpu.cores', 'cpu.usableCores'],
  spinning: [
    'wait.spinningCores',
    'code.idleSpinningCores',
    'team.serialCores',
    'team.unevenCores',
    'mpi.callsPerSecond',
  ],
  runtime: [
    'runtime.gcCores',
    'runtime.compileCores',
    'runtime.serialiseCores',
    'runtime.startCores',
    'processes.startsPerSecond',
  ],
  kernel: ['cpu.systemCores', 'memory.faultsPerSecond', 'io.callsPerSecond', 'cpu.switchesPerSecond'],
  starved: ['cpu.waitingThreads', 'host.busyCores', 'cpu.throttledShare'],
  blocked: ['wait.io', 'wait.sync', 'blocked.disk', 'gpu.driverCores'],
  idle: ['cpu.usableCores', 'cpu.cores', 'threads.count'],
  unknown: ['code.unseenCores', 'wait.unknown'],
};

/** Hands out an amount to the claims on it, in their order, as far as it lasts. */
function portionsOf(amount: number): (claim: number) => number {
  let left = Math.max(0, amount);
  return (claim) => {
    const portion = Math.min(left, Math.max(0, claim));
    left -= portion;
    return portion;
  };
}

/**
 * In cores, of the whole job on one host. They add up to the usable cores. The sources overlap, and are read at
 * slightly different moments, so the better measured classes are served first.
 */
export function splitCores(job: MetricValues): ByClass {
  const of = (metric: Metric) => job[metric] ?? 0;
  const given = job['cpu.usableCores'] ?? of('cpu.cores');
  const busy = Math.min(given, of('cpu.cores'));

  const ofBusy = portionsOf(busy);
  const spinning = ofBusy(of('wait.spinningCores') + of('code.idleSpinningCores'));
  const forGpu = ofBusy(gpuWaitingOf(job));
  const kernel = ofBusy(of('cpu.systemCores') - of('code.waitingSystemCores'));
  // Starting a process is partly the kernel's work.
  const starting = of('runtime.startCores') * (1 - kernel / (busy || 1));
  const runtime = ofBusy(
    of('runtime.gcCores') +
      of('runtime.compileCores') +
      of('runtime.serialiseCores') +
      starting +
      of('gpu.driverCores') -
      forGpu,
  );
  const unseen = ofBusy(job['code.unseenCores'] ?? Infinity);
  const useful = ofBusy(Infinity);

  const ofSpare = portionsOf(given - busy);
  // Threads that come in bursts also queue for cores that are idle a moment later.
  const heldByOthers = of('cpu.throttledShare') > 0 ? Infinity : given - busy - of('host.idleCores');
  const starved = ofSpare(Math.min(of('cpu.waitingThreads'), heldByOthers));
  // `wait.sync` also counts the threads that spin, whose cores are busy.
  const blocked = forGpu + ofSpare(of('wait.io') + Math.max(0, of('wait.sync') - of('wait.spinningCores')));
  const hidden = ofSpare(of('wait.unknown'));
  return { useful, spinning, runtime, kernel, starved, blocked, idle: ofSpare(Infinity), unknown: unseen + hidden };
}
