import { format, type MetricValues } from '@scansion/protocol';
import { amountOf } from '../../time-spent.ts';
import { pageInsOf, percent, roomOf, shareIn } from '../figures.ts';
import type { Hypothesis } from '../hypothesis.ts';

const LEAST_STALL_SHARE = 0.03;
const NEARLY_FULL = 0.9;

type Diagnosis =
  | { kind: 'nearly-full'; usedBytes: number; roomBytes: number }
  /** It has a limit only where that, and not the host, is what bounds it. */
  | { kind: 'paging'; share: number; limitBytes: number | undefined };

/** Stalls may be another job's, page-ins a first reading, and a full cgroup only cache. It takes two of them. */
function stalledShareOf(job: MetricValues): number {
  const stalled = amountOf(job, 'memory.stallShare');
  const isStalling = stalled >= LEAST_STALL_SHARE;
  const isAtLimit = amountOf(job, 'memory.limitHitsPerSecond') > 0;
  if (pageInsOf(job) > 0 && (isStalling || isAtLimit)) return Math.max(stalled, shareIn('io')(job));
  return isStalling && amountOf(job, 'disk.readBytesPerSecond') > 0 ? stalled : 0;
}

export const memoryPressure: Hypothesis<Diagnosis> = {
  id: 'memory-pressure',
  statement: 'It is short of memory.',
  severity: 'warning',
  loses: ['blocked', 'kernel'],
  isRisk: true,
  shareOf(job) {
    const fullness = amountOf(job, 'memory.bytes') / roomOf(job);
    return Math.max(stalledShareOf(job), fullness >= NEARLY_FULL ? Math.min(1, fullness) : 0);
  },
  threshold: 0.1,
  whole: 'of the time, or of its memory',
  // In units that let page-ins outweigh size wherever there are any.
  weightOf: (values) => pageInsOf(values) + amountOf(values, 'memory.bytes') / 2 ** 40,
  finer: [],
  costOf: stalledShareOf,
  explains: ['io-blocking', 'kernel-bound'],
  evidence: ['memory.stallShare', 'memory.majorFaultsPerSecond', 'memory.bytes', 'memory.limitBytes'],
  plotted: ['memory.bytes', 'memory.limitBytes', 'memory.majorFaultsPerSecond'],

  diagnose({ job }) {
    const [roomBytes, share] = [roomOf(job), stalledShareOf(job)];
    if (share === 0) return { kind: 'nearly-full', usedBytes: amountOf(job, 'memory.bytes'), roomBytes };
    return { kind: 'paging', share, limitBytes: job['memory.limitBytes'] === roomBytes ? roomBytes : undefined };
  },

  describe(diagnosis, who) {
    if (diagnosis.kind === 'nearly-full') {
      const use = `${format(diagnosis.usedBytes, 'bytes')} of the ${format(diagnosis.roomBytes, 'bytes')}`;
      return `${who} is running out of memory: the job uses ${use} that it can have.`;
    }
    const { share, limitBytes } = diagnosis;
    const within = limitBytes === undefined ? '' : ` within its limit of ${format(limitBytes, 'bytes')}`;
    return `${who} is short of memory${within}: it spends ${percent(share)} of the time fetching pages back.`;
  },
};
