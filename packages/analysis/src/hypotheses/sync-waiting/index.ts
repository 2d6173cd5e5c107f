import type { MetricValues } from '@scansion/protocol';
import { amountOf, computingOf } from '../../time-spent.ts';
import { percent, shareIn, shareOfOwn } from '../figures.ts';
import type { Hypothesis } from '../hypothesis.ts';

/** As the probe of waits names one. */
const IN_MEMORY = /^(mutex|barrier|condition) (0x\w+)$/;

type Diagnosis = { share: number } & (
  | { kind: 'mpi' | 'mpi-late'; call: string | undefined }
  | { kind: 'barrier' | 'interpreter-lock' | 'openmp' | 'blas' | 'spin-lock' }
  | { kind: 'memory-lock'; type: string; address: string }
  | { kind: 'lock'; name: string | undefined }
);

/** What a slow network would take for each call and each byte. */
const SLOW_NETWORK = { callSeconds: 200e-6, byteSeconds: 1e-8, mostExplained: 0.1 };

/** Its messages cannot explain the time in MPI, so that is waiting for a rank that has yet to make its call. */
function isLate(job: MetricValues): boolean {
  const { callSeconds, byteSeconds, mostExplained } = SLOW_NETWORK;
  const messaging =
    amountOf(job, 'mpi.callsPerSecond') * callSeconds + amountOf(job, 'mpi.bytesPerSecond') * byteSeconds;
  return messaging < mostExplained * amountOf(job, 'wait.sync');
}

export const syncWaiting: Hypothesis<Diagnosis> = {
  id: 'sync-waiting',
  statement: 'Its threads or ranks wait for each other.',
  severity: 'warning',
  loses: ['spinning', 'blocked'],
  shareOf: shareIn('sync'),
  threshold: 0.2,
  needs: 'sync',
  needsMpiProbe: true,
  weightOf: (values) => values['wait.sync'] ?? 1 - (values['mpi.usefulShare'] ?? 1),
  finer: ['threads', 'waits'],
  costOf: shareIn('sync'),
  explains: (job) => (amountOf(job, 'team.threads') > 1 ? ['kernel-bound'] : []),
  evidence: [
    'wait.sync',
    'wait.spinningCores',
    'mpi.usefulShare',
    'mpi.callsPerSecond',
    'cpu.cores',
    'cpu.usableCores',
  ],
  plotted: ['wait.sync', 'cpu.cores', 'mpi.usefulShare'],

  diagnose({ program, job, own, where }) {
    const share = shareOfOwn(own, 'wait.sync');
    if (job['mpi.callsPerSecond'] !== undefined)
      return { kind: isLate(job) ? 'mpi-late' : 'mpi', share, call: where?.name };
    if (amountOf(own, 'team.threads') > 1) return { kind: 'openmp', share };
    if (amountOf(own, 'wait.spinningCores') > amountOf(own, 'wait.sync') / 2) {
      return { kind: amountOf(own, 'team.blasThreads') > 1 ? 'blas' : 'spin-lock', share };
    }
    const [, type, address] = where?.name.match(IN_MEMORY) ?? [];
    if (type === 'barrier') return { kind: 'barrier', share };
    // Threads that take turns at the interpreter keep just one core busy between them.
    if (program?.startsWith('python') && Math.abs(computingOf(own) - 1) < 0.35)
      return { kind: 'interpreter-lock', share };
    return type && address ? { kind: 'memory-lock', share, type, address } : { kind: 'lock', share, name: where?.name };
  },

  describe(diagnosis, who) {
    const share = percent(diagnosis.share);
    const waits = `${who} waits on a lock ${share} of the time`;
    switch (diagnosis.kind) {
      case 'mpi':
        return `${who} spends ${share} of its ranks' time inside MPI${diagnosis.call ? `, most of all in ${diagnosis.call}` : ''}.`;
      case 'mpi-late':
        return `${who} spends ${share} of its ranks' time inside MPI${diagnosis.call ? `, most of all in ${diagnosis.call}` : ''}. It sends little, so they wait there for a rank that is late.`;
      case 'openmp':
        return `${who} spends ${share} of its threads' time waiting in the OpenMP runtime, as when loops are short or threads take turns. Fewer threads would do.`;
      case 'blas':
        return `${who} spends ${share} of its threads' time waiting inside BLAS, as when matrices are small. Fewer threads would do.`;
      case 'spin-lock':
        return `${who} spends ${share} of its threads' time spinning while they wait for each other.`;
      case 'barrier':
        return `${who} waits at a barrier ${share} of the time.`;
      case 'interpreter-lock':
        return `${waits}, most likely the interpreter's own (the GIL).`;
      case 'memory-lock':
        return `${waits}, most of all on the ${diagnosis.type} at ${diagnosis.address}.`;
      case 'lock':
        return diagnosis.name ? `${waits}, most of all on ${diagnosis.name}.` : `${waits}.`;
    }
  },
};
