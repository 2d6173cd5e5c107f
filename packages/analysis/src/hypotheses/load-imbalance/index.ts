import { formatSeconds, type MetricValues } from '@scansion/protocol';
import { amountOf } from '../../time-spent.ts';
import { gpuBusyShareOf, percent, shareOfTeam, spinningOf } from '../figures.ts';
import type { Hypothesis } from '../hypothesis.ts';

type Diagnosis =
  | { kind: 'threads'; thread: string | undefined; workShare: number; lostShare: number; spinningShare: number }
  | { kind: 'task'; task: string | undefined; seconds: number; aloneShare: number }
  | { kind: 'gpus' | 'gpu-ranks'; card: string | undefined; workShare: number; leastShare: number };

/** A task that keeps the cores busy by itself leaves nothing to share out. */
function aloneShareOf(job: MetricValues): number {
  const idleShare = 1 - amountOf(job, 'cpu.cores') / (job['cpu.usableCores'] ?? Infinity);
  return Math.min(amountOf(job, 'task.aloneShare'), Math.max(0, idleShare));
}

/** One card of many may hold up all the others, so it weighs as much as one of two. */
function unevenGpusOf(job: MetricValues): number {
  const cards = amountOf(job, 'gpu.workingCards');
  if (cards <= 1) return 0;
  const spread = (amountOf(job, 'gpu.busyCards') + amountOf(job, 'gpu.unevenCards')) / cards - gpuBusyShareOf(job);
  return Math.min(1, Math.max(amountOf(job, 'gpu.unevenCards') / cards, spread / 2));
}

const shareOf = (job: MetricValues) =>
  Math.max(shareOfTeam(job, 'team.unevenCores'), aloneShareOf(job), unevenGpusOf(job));

export const loadImbalance: Hypothesis<Diagnosis> = {
  id: 'load-imbalance',
  statement: 'One thread, task or GPU has the work, and the others wait for it.',
  severity: 'warning',
  loses: ['spinning', 'idle'],
  shareOf,
  threshold: 0.17,
  whole: "of its threads' or workers' time",
  needsSamples: true,
  weightOf: (values) => amountOf(values, 'team.unevenCores'),
  finer: [],
  placedBy: ['task.aloneShare', 'team.busiestShare', 'gpu.busiestShare'],
  costOf: shareOf,
  explains: ['sync-waiting'],
  evidence: [
    'team.unevenCores',
    'team.threads',
    'wait.spinningCores',
    'task.aloneShare',
    'gpu.unevenCards',
    'cpu.cores',
  ],
  plotted: ['team.unevenCores', 'wait.spinningCores', 'cpu.cores'],
  diagnose({ job, own, where, seconds }) {
    const lostShare = shareOfTeam(own, 'team.unevenCores');
    if (unevenGpusOf(job) > Math.max(lostShare, aloneShareOf(job))) {
      const card = where && /^GPU \d+$/.test(where.name) ? where : undefined;
      const kind = amountOf(job, 'gpu.processes') > 1.5 ? 'gpu-ranks' : 'gpus';
      return { kind, card: card?.name, workShare: card?.share ?? 0, leastShare: gpuBusyShareOf(job) };
    }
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
    if (diagnosis.kind !== 'threads') {
      const { kind, card, workShare, leastShare } = diagnosis;
      const holder = card && kind === 'gpus' ? `${card} has ${percent(workShare)} of the work, and ` : '';
      return `${who} keeps its GPUs unevenly busy: ${holder}the least busy works ${percent(leastShare)} of the time.`;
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
