import { format, formatCount, formatNumber, type MetricValues } from '@scansion/protocol';
import { amountOf } from '../../time-spent.ts';
import { tenths } from '../figures.ts';
import type { Hypothesis } from '../hypothesis.ts';

const LEAST_CORES = 0.2;

interface Diagnosis {
  kind: 'pickling';
  cores: number;
  workers: number;
  bytesPerSecond: number;
  line: string | undefined;
}

/** The workers take as long again to unpickle what the parent has pickled. */
function shareOf(job: MetricValues): number {
  const sending = amountOf(job, 'runtime.serialiseCores');
  const working = Math.max(0, amountOf(job, 'pool.workerCores') - sending);
  const mostWorking = Math.min(amountOf(job, 'pool.workers'), job['cpu.usableCores'] ?? Infinity);
  // A parent that is far from full holds no worker up.
  const lost = sending > 0.6 ? 1 - working / mostWorking : (2 * sending) / (2 * sending + working);
  return sending >= LEAST_CORES ? Math.max(0, lost) : 0;
}

export const masterBound: Hypothesis<Diagnosis> = {
  id: 'master-bound',
  statement: "A Python pool's parent is busy sending tasks.",
  severity: 'warning',
  loses: ['runtime', 'blocked'],
  shareOf,
  threshold: 0.3,
  weightOf: (values) => amountOf(values, 'runtime.serialiseCores'),
  finer: ['profile'],
  role: 'sending',
  costOf: shareOf,
  explains: ['sync-waiting', 'small-io', 'kernel-bound', 'gc-bound', 'cpu-starved', 'io-blocking'],
  evidence: ['runtime.serialiseCores', 'pool.bytesPerSecond', 'pool.workers', 'pool.workerCores'],
  plotted: ['runtime.serialiseCores', 'pool.workerCores'],
  diagnose: ({ job, where }) => ({
    kind: 'pickling',
    cores: amountOf(job, 'runtime.serialiseCores'),
    workers: Math.round(amountOf(job, 'pool.workers')),
    bytesPerSecond: amountOf(job, 'pool.bytesPerSecond'),
    line: where?.name,
  }),
  describe: ({ cores, workers, bytesPerSecond, line }, who) =>
    `${who} spends ${formatNumber(tenths(cores))} of a core in its pool's parent, pickling and passing ` +
    `${format(bytesPerSecond, 'bytes/s')} to and from ${formatCount(workers, 'worker')}${line ? `, at ${line}` : ''}.`,
};
