import { formatSeconds, type MetricValues, type StalledWait } from '@scansion/protocol';
import { amountOf } from '../../time-spent.ts';
import type { Hypothesis } from '../hypothesis.ts';

const MOST_NAMED = 3;

const shareOf = (job: MetricValues) => Number(amountOf(job, 'stall.seconds') > 0);
const nameOf = ({ program, threadId }: Pick<StalledWait, 'program' | 'threadId'>) => `${program}[${threadId}]`;

function describeWait({ on, holder, ...thread }: StalledWait): string {
  const other = holder ? nameOf(holder) : 'another thread';
  const what = {
    mutex: `for a mutex that ${other} holds`,
    'file-lock': `for a file lock that ${other} holds`,
    lock: 'on a lock or a condition',
    'pipe-read': `to read a pipe that ${other} writes`,
    'pipe-write': `to write a pipe that ${other} reads`,
    child: 'for its child',
    mpi: 'inside MPI',
  }[on];
  return `${nameOf(thread)} waits ${what}`;
}

export const stalled: Hypothesis<{ kind: 'deadlock'; seconds: number; waits: readonly StalledWait[] }> = {
  id: 'stalled',
  statement: 'Nothing runs, and no timer or outside peer explains it.',
  severity: 'critical',
  loses: ['idle', 'blocked'],
  isRisk: true,
  unseenSeconds: 'stall.seconds',
  shareOf,
  threshold: 0.5,
  weightOf: () => 0,
  finer: [],
  costOf: shareOf,
  explains: ['sync-waiting', 'io-blocking', 'load-imbalance', 'slow-stage'],
  evidence: ['stall.seconds', 'cpu.cores', 'blocked.lock', 'blocked.pipeRead', 'blocked.pipeWrite'],
  plotted: ['cpu.cores', 'blocked.lock'],
  diagnose: ({ seconds, stalledWaits }) => ({ kind: 'deadlock', seconds, waits: stalledWaits }),
  describe({ seconds, waits }, who) {
    const named = waits.slice(0, MOST_NAMED).map(describeWait).join('; ');
    return `${who} is stalled, with no progress for ${formatSeconds(Math.round(seconds))}${named && `: ${named}`}.`;
  },
};
