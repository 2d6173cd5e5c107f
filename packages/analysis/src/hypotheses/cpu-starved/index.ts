import { formatCount, formatNumber, type MetricValues } from '@scansion/protocol';
import { amountOf, timeSpentOf, totalOf } from '../../time-spent.ts';
import { percent, shareIn, shareOfOwn, spinningOf, tenths } from '../figures.ts';
import type { Hypothesis } from '../hypothesis.ts';

const THROTTLED_SHARE = 0.2;
/** A few more threads than cores keep the cores full, and cost nothing. */
const TOLERATED_THREADS_PER_CORE = 1.75;
const LEAST_BURNT_SHARE = 0.15;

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

/** Threads that spin for one that has no core burn the cores that it waits for. With no samples, that is presumed of a pool of them. */
function burntShareOf(job: MetricValues): number {
  const cores = amountOf(job, 'cpu.cores') || 1;
  const isUnseen = amountOf(job, 'code.unseenCores') > cores / 2 && amountOf(job, 'team.processes') > 0;
  const share = Math.max(spinningOf(job) / cores, isUnseen ? shareIn('waiting')(job) : 0);
  return share >= LEAST_BURNT_SHARE ? Math.min(1, share) : 0;
}

interface Diagnosis extends Starvation {
  share: number;
  usableCores: number;
  spinningShare: number;
  nested: { workers: number; threads: number; library: 'BLAS' | 'OpenMP' } | undefined;
  hasRanks: boolean;
}

function nestedOf(job: MetricValues): Diagnosis['nested'] {
  const [workers, blas, openmp] = [
    amountOf(job, 'team.processes'),
    amountOf(job, 'team.blasThreads'),
    amountOf(job, 'team.openmpThreads'),
  ];
  if (workers < 0.5) return undefined;
  return {
    workers: Math.round(workers),
    threads: Math.round((blas + openmp) / workers),
    library: blas >= openmp ? 'BLAS' : 'OpenMP',
  };
}

function describeCrowd({ nested, hasRanks, wantedCores }: Diagnosis): string {
  if (!nested) return `${Math.round(wantedCores)} ${hasRanks ? 'ranks' : 'busy threads'}`;
  const { workers, threads, library } = nested;
  return `${workers > 1 ? `${workers} ${hasRanks ? 'ranks' : 'workers'} × ` : ''}${threads} ${library} threads`;
}

export const cpuStarved: Hypothesis<Diagnosis> = {
  id: 'cpu-starved',
  statement: 'Its threads could run, but get no core.',
  severity: 'warning',
  loses: ['starved', 'spinning'],
  shareOf(job) {
    const { kind, wantedCores } = starvationOf(job);
    const isTolerated = wantedCores < TOLERATED_THREADS_PER_CORE * amountOf(job, 'cpu.usableCores');
    return isTolerated && kind === 'threads' && burntShareOf(job) === 0 ? 0 : shareIn('waiting')(job);
  },
  threshold: 0.3,
  needs: 'waiting',
  weightOf: (values) => amountOf(values, 'cpu.waitingThreads'),
  finer: ['threads'],
  /** Threads that wait for cores which the job itself keeps full cost it nothing, unless others spin for them. */
  costOf(job) {
    const missedCores = Math.max(0, starvationOf(job).reachableCores - amountOf(job, 'cpu.cores'));
    const account = timeSpentOf(job);
    return Math.max(burntShareOf(job), missedCores / (totalOf(account) - account.waiting + missedCores || 1));
  },
  explains: (job) =>
    burntShareOf(job) > 0 ? ['sync-waiting', 'load-imbalance', 'serial-section', 'kernel-bound'] : [],
  evidence: [
    'cpu.waitingThreads',
    'cpu.cores',
    'cpu.usableCores',
    'cpu.throttledShare',
    'host.busyCores',
    'team.processes',
    'account.spinning',
  ],
  plotted: ['cpu.waitingThreads', 'cpu.cores', 'cpu.throttledShare'],

  diagnose: ({ job, own }) => ({
    ...starvationOf(job),
    share: shareOfOwn(own, 'cpu.waitingThreads'),
    usableCores: amountOf(job, 'cpu.usableCores'),
    spinningShare: spinningOf(job) / (amountOf(job, 'cpu.cores') || 1),
    nested: nestedOf(job),
    hasRanks: job['mpi.callsPerSecond'] !== undefined,
  }),

  describe(diagnosis, who) {
    const { kind, share, usableCores, othersCores, spinningShare } = diagnosis;
    const usable = formatCount(usableCores, 'core');
    const why = {
      quota: `its CPU quota allows only ${usable}`,
      others: `other programs take ${formatNumber(tenths(othersCores))} of its ${usable}`,
      threads: `${describeCrowd(diagnosis)} share ${usable}`,
      placement: 'its threads queue on one core while another is free',
    }[kind];
    const burnt =
      spinningShare >= LEAST_BURNT_SHARE ? `, and ${percent(spinningShare)} of its CPU time goes to spinning` : '';
    return `${who} waits for a core ${percent(share)} of the time: ${why}${burnt}.`;
  },
};
