// What each true hypothesis says. A sentence claims only what its figures show.
import { format, formatCount, formatNumber, type Hypothesis, type MetricValues } from '@scansion/protocol';
import { amountOf, computingOf } from './account.ts';
import { bytesPerCallOf, memoryRoomOf, stalledShareOf, starvationOf } from './hypotheses.ts';

export interface Facts {
  /** The program's name, or "The job". */
  who: string;
  job: MetricValues;
  /** The program's values, or the job's. */
  own: MetricValues;
  /** The function, lock, call or file that has most of it. */
  where: { name: string; share: number } | undefined;
}

const percent = (share: number) => format(Math.min(1, share), 'share');
const tenths = (value: number) => Number(value.toFixed(1));

/** Of the focus's own working threads, or of one thread's time if it has less than one under way. */
function shareOfOwn(own: MetricValues, threads: number): string {
  const waits = amountOf(own, 'cpu.waitingThreads') + amountOf(own, 'wait.io') + amountOf(own, 'wait.sync');
  return percent(threads / Math.max(1, computingOf(own) + waits));
}

function cpuBound({ who, job, own, where }: Facts): string {
  const usable = job['cpu.usableCores'];
  const cores = tenths(Math.min(computingOf(own), usable ?? Infinity));
  const use = usable ? `${formatNumber(cores)} of ${formatCount(usable, 'core')}` : formatCount(cores, 'core');
  return `${who} computes on ${use}${where ? `, ${percent(where.share)} of it in ${where.name}` : ''}.`;
}

function cpuStarved({ who, job, own }: Facts): string {
  const { cause, othersCores } = starvationOf(job);
  const usable = formatCount(amountOf(job, 'cpu.usableCores'), 'core');
  const wanted = Math.round(amountOf(job, 'cpu.cores') + amountOf(job, 'cpu.waitingThreads'));
  const why = {
    quota: `its CPU quota allows only ${usable}`,
    others: `other programs take ${formatNumber(tenths(othersCores))} of its ${usable}`,
    threads: `${wanted} busy threads share ${usable}`,
    placement: 'its threads queue on one core while another is free',
  }[cause];
  return `${who} waits for a core ${shareOfOwn(own, amountOf(own, 'cpu.waitingThreads'))} of the time: ${why}.`;
}

function syncWaiting({ who, job, own, where }: Facts): string {
  const share = shareOfOwn(own, amountOf(own, 'wait.sync'));
  if (job['mpi.callsPerSecond'] !== undefined) {
    return `${who} spends ${share} of its ranks' time inside MPI${where ? `, most of all in ${where.name}` : ''}.`;
  }
  const [, kind, address] = where?.name.match(/^(mutex|barrier|condition) (0x\w+)$/) ?? [];
  if (kind === 'barrier') return `${who} waits at a barrier ${share} of the time.`;
  // Threads that take turns at the interpreter keep just one core busy between them.
  if (who.startsWith('python') && Math.abs(computingOf(own) - 1) < 0.35) {
    return `${who} waits on a lock ${share} of the time, most likely the interpreter's own (the GIL).`;
  }
  const what = kind ? `the ${kind} at ${address}` : where?.name;
  return `${who} waits on a lock ${share} of the time${what ? `, most of all on ${what}` : ''}.`;
}

function ioBlocking({ who, own, where }: Facts): string {
  const waits = amountOf(own, 'wait.io');
  const isDisk = amountOf(own, 'blocked.disk') >= waits / 2;
  const inPipe = (metric: 'blocked.pipeRead' | 'blocked.pipeWrite') => amountOf(own, metric) >= waits / 2;
  const other = inPipe('blocked.pipeRead')
    ? 'its input'
    : inPipe('blocked.pipeWrite')
      ? 'the reader of its output'
      : '';
  const file = isDisk && where ? `, most of all on ${where.name}` : '';
  return `${who} waits for ${isDisk ? 'the disk' : other || 'the network'} ${shareOfOwn(own, waits)} of the time${file}.`;
}

function smallIo({ who, own }: Facts): string {
  const size = formatCount(Math.max(1, Math.round(bytesPerCallOf(own) || 0)), 'byte');
  const calls = formatNumber(Math.round(amountOf(own, 'io.callsPerSecond')));
  return `${who} reads and writes ${size} at a time, in ${calls} calls a second. Larger blocks would cost less.`;
}

function memoryPressure({ who, job }: Facts): string {
  const [limit, room, stalled] = [job['memory.limitBytes'], memoryRoomOf(job), stalledShareOf(job)];
  if (stalled === 0) {
    const use = `${format(amountOf(job, 'memory.bytes'), 'bytes')} of the ${format(room, 'bytes')} that it can have`;
    return `${who} is running out of memory: the job uses ${use}.`;
  }
  const within = limit === room ? ` within its limit of ${format(limit, 'bytes')}` : '';
  return `${who} is short of memory${within}: it spends ${percent(stalled)} of the time fetching pages back.`;
}

export const SENTENCES: Record<Hypothesis, (facts: Facts) => string> = {
  'cpu-bound': cpuBound,
  'cpu-starved': cpuStarved,
  'sync-waiting': syncWaiting,
  'memory-pressure': memoryPressure,
  'io-blocking': ioBlocking,
  'small-io': smallIo,
};
