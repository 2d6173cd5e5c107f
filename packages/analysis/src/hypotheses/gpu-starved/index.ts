import { formatCount, gpuWaitingOf, type MetricValues } from '@scansion/protocol';
import { amountOf } from '../../time-spent.ts';
import { percent } from '../figures.ts';
import type { Facts, Hypothesis } from '../hypothesis.ts';

/** A cause must last for this much of the time in which the card is idle. */
const MOST_OF_IT = 0.5;

type Cause = 'disk' | 'cores' | 'copies' | 'one-thread' | 'loaders' | 'slow-loaders' | 'threads' | 'input' | 'asleep';

interface Diagnosis {
  kind: Cause;
  idleShare: number;
  cards: number;
  /** For each process with a context. */
  loaders: number;
  isPython: boolean;
  hot: string | undefined;
}

/** What even its busiest card loses. The rest is uneven work. */
const shareOf = (job: MetricValues) =>
  (amountOf(job, 'gpu.starvedCards') - amountOf(job, 'gpu.unevenCards')) / (job['gpu.workingCards'] || 1);

function causeOf(job: MetricValues): Cause {
  const holders = job['gpu.processes'] || 1;
  const lasts = (threads: number) => threads / holders >= MOST_OF_IT * shareOf(job);
  const [inDriver, waiting] = [amountOf(job, 'gpu.driverCores'), gpuWaitingOf(job)];
  const [loaders, loaderCores] = [amountOf(job, 'gpu.loaders'), amountOf(job, 'gpu.loaderCores')];
  // Without samples, a thread that spins for the card looks like one that works.
  const feeding = amountOf(job, 'gpu.feederCores') - Math.max(inDriver, amountOf(job, 'gpu.busyCards'));
  const isFeeding = lasts(Math.max(feeding, inDriver > 0 ? amountOf(job, 'gpu.feederCores') - inDriver : 0));
  const hasLoaders = loaders >= holders / 2;
  if (!isFeeding && lasts(amountOf(job, 'blocked.disk') / Math.max(1, loaders / holders))) return 'disk';
  const isFull = amountOf(job, 'cpu.cores') >= 0.9 * (job['cpu.usableCores'] ?? Infinity);
  if (lasts(amountOf(job, 'cpu.waitingThreads')) || (isFull && hasLoaders && !isFeeding)) return 'cores';
  if (lasts(inDriver - waiting) && inDriver - waiting > amountOf(job, 'gpu.feederCores') - inDriver) return 'copies';
  const others = amountOf(job, 'cpu.cores') - amountOf(job, 'gpu.feederCores') - loaderCores;
  if (isFeeding) return others > holders / 2 ? 'threads' : 'one-thread';
  if (hasLoaders) return loaderCores / loaders >= MOST_OF_IT ? 'loaders' : 'slow-loaders';
  if (lasts(amountOf(job, 'cpu.cores') - Math.max(inDriver, amountOf(job, 'gpu.busyCards')))) return 'threads';
  return lasts(amountOf(job, 'wait.io')) ? 'input' : 'asleep';
}

function diagnose({ program, job, where }: Facts): Diagnosis {
  return {
    kind: causeOf(job),
    idleShare: shareOf(job),
    cards: Math.max(1, Math.round(amountOf(job, 'gpu.workingCards'))),
    loaders: Math.max(1, Math.round(amountOf(job, 'gpu.loaders') / (job['gpu.processes'] || 1))),
    isPython: /^(python|pt_main_thread)/.test(program ?? ''),
    // Code that waits for the card is not what the card waits for.
    hot: where && !/libcuda/.test(where.name) ? where.name : undefined,
  };
}

function describeCause({ kind, loaders, isPython, hot }: Diagnosis): string {
  const at = hot ? `, most of all in ${hot}` : '';
  const workers = loaders === 1 ? 'its one loader process' : `its ${loaders} loader processes`;
  return {
    disk: 'waiting for the disk',
    cores: 'while the threads that feed it have too few cores',
    copies: 'while the job is inside the CUDA driver, as for copies or for many small kernels',
    'one-thread': `waiting for one busy ${isPython ? 'Python ' : ''}thread${at}`,
    loaders: `waiting for ${workers} to prepare data${at}`,
    'slow-loaders': `waiting for ${workers}, which mostly ${loaders === 1 ? 'waits' : 'wait'} too`,
    threads: `waiting for work on the CPU${at}`,
    input: 'waiting for the network or its input',
    asleep: 'while the job sleeps or waits for something outside it',
  }[kind];
}

export const gpuStarved: Hypothesis<Diagnosis> = {
  id: 'gpu-starved',
  statement: 'Its GPU waits for the CPU, a disk or a copy.',
  severity: 'warning',
  loses: [],
  isOfGpu: true,
  shareOf,
  threshold: 0.3,
  whole: "of its GPUs' time",
  weightOf: (values) => amountOf(values, 'gpu.processes'),
  finer: ['profile'],
  costOf: shareOf,
  explains: ['idle-cores', 'io-blocking', 'sync-waiting'],
  evidence: [
    'gpu.starvedCards',
    'gpu.workingCards',
    'gpu.processes',
    'gpu.feederCores',
    'gpu.driverCores',
    'gpu.loaders',
    'gpu.loaderCores',
    'blocked.disk',
    'cpu.cores',
    'cpu.usableCores',
  ],
  plotted: ['gpu.busyCards', 'gpu.feederCores', 'gpu.loaderCores'],
  diagnose,
  describe(diagnosis, who) {
    const { cards, idleShare } = diagnosis;
    const gpus = cards === 1 ? 'its GPU' : `its ${formatCount(cards, 'GPU')}`;
    return `${who} leaves ${gpus} idle ${percent(idleShare)} of the time, ${describeCause(diagnosis)}.`;
  },
};
