import { formatSeconds, type MetricValues } from '@scansion/protocol';
import { amountOf } from '../../time-spent.ts';
import { percent, shareOfTeam, spinningOf } from '../figures.ts';
import type { Hypothesis } from '../hypothesis.ts';

type Diagnosis =
  | { kind: 'threads'; thread: string | undefined; workShare: number; lostShare: number; spinningShare: number }
  | { kind: 'task'; task: string | undefined; seconds: number; aloneShare: number };

/** A task that keeps the cores busy by itself leaves nothing to share out. */
function aloneShareOf(job: MetricValues): number {
  const idleShare = 1 - amountOf(job, 'cpu.cores') / (job['cpu.usableCores'] ?? Infinity);
  return Math.min(amountOf(job, 'task.aloneShare'), Math.max(0, idleShare));
}

const shareOf = (job: MetricValues) => Math.max(shareOfTeam(job, 'team.unevenCores'), aloneShareOf(job));

export const loadImbalance: Hypothesis<Diagnosis> = {
  id: 'load-imbalance',
  statement: 'One thread or task has the work, and the others wait for it.',
  severity: 'warning',
  loses: ['spinning', 'idle'],
  shareOf,
  threshold: 0.17,
  whole: "of its threads' or workers' time",
  needsSamples: true,
  weightOf: (values) => amountOf(values, 'team.unevenCores'),
  finer: [],
  placedBy: ['task.aloneShare', 'team.busiestShare'],
  costOf: shareOf,
  explains: ['sync-waiting'],
  evidence: ['team.unevenCores', 'team.threads', 'wait.spinningCores', 'task.aloneShare', 'cpu.cores'],
  plotted: ['team.unevenCores', 'wait.spinningCores', 'cpu.cores'],
  diagnose({ job, own, where, seconds }) {
    const lostShare = shareOfTeam(own, 'team.unevenCores');
    if (aloneShareOf(job) > lostShare)
      return { kind: 'task', task: where?.name, seconds, aloneShare: amountOf(job, 'task.aloneShare') };
    const spinningShare = spinningOf(own) / (amountOf(own, 'cpu.cores') || 1);
    return { kind: 'threads', thread: where?.name, workShare: where?.share ?? 0, lostShare, spinningShare };
  },
  describe(diagnosis, who) {
    if (diagnosis.kind === 'task') {
      const { task = 'One task', seconds, aloneShare } = diagnosis;
      return `${task} runs alone for ${formatSeconds(Math.round(seconds))}, while ${percent(aloneShare)} of the workers have nothing to do.`;
    }
    const { thread, workShare, lostShare, spinningShare } = diagnosis;
    const holder = thread ? `${thread} has ${percent(workShare)} of it` : 'one thread has most of it';
    const loss =
      spinningShare > lostShare / 2
        ? `${percent(spinningShare)} of the CPU time is spent spinning`
        : `the threads wait ${percent(lostShare)} of their time`;
    return `${who} shares its work unevenly: ${holder}, and ${loss}.`;
  },
};
