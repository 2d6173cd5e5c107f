// The account of a job's GPU time: each second of each card that it has goes to exactly one class.
import type { Resources } from './answers/fields.ts';
import type { GpuAccount } from './answers/gpus.ts';
import type { Metric, MetricValues } from './metrics.ts';
import { format, formatCount, formatSeconds } from './units.ts';

export const GPU_CLASSES = ['busy', 'idle', 'shared', 'unknown'] as const;
export type GpuClass = (typeof GPU_CLASSES)[number];
export type ByGpuClass = Record<GpuClass, number>;

export const THROTTLES = ['power', 'heat', 'hardware'] as const;
export type Throttle = (typeof THROTTLES)[number];

type Card = GpuAccount['cards'][number];

const total = <Item>(items: readonly Item[], amountOf: (item: Item) => number) =>
  items.reduce((sum, item) => sum + amountOf(item), 0);
const most = (values: (number | null)[]) =>
  values.reduce((all, value) => (value === null ? all : Math.max(all ?? 0, value)), null);

export const heldSecondsOf = ({ seconds }: Pick<Card, 'seconds'>) => total(GPU_CLASSES, (name) => seconds[name]);

/** The cores that wait in the driver for a card that may be at work. In the rest of their time there, they give it work. */
export function gpuWaitingOf(job: MetricValues): number {
  const { 'gpu.driverCores': cores = 0, 'gpu.cards': cards, 'gpu.idleCards': idle = 0 } = job;
  return cards ? Math.min(cores, (cards - idle) * Math.ceil(cores / cards)) : cores;
}

export const gpuMetricOf = (name: GpuClass): Metric => `gpu.${name}Cards`;

/** Several starters of a job may each see one card, and each other's work on it as a stranger's. */
function joinViews(views: [Card, ...Card[]]): Card {
  const longest = Math.max(...views.map(heldSecondsOf));
  const busy = Math.min(
    longest,
    total(views, ({ seconds }) => seconds.busy),
  );
  const [best] = views.toSorted((a, b) => b.seconds.busy - a.seconds.busy || b.seconds.idle - a.seconds.idle) as [Card];
  const idle = Math.min(longest - busy, best.seconds.idle);
  const shared = Math.min(longest - busy - idle, best.seconds.shared);
  const seconds = { busy, idle, shared, unknown: Math.max(0, longest - busy - idle - shared) };
  return { ...best, seconds, peakMemoryBytes: most(views.map(({ peakMemoryBytes }) => peakMemoryBytes)) };
}

/** `views` are the cards of all the job's starters. Null for a job with no card. */
export function gpuAccountOf(views: Card[]): GpuAccount | null {
  if (views.length === 0) return null;
  const byUuid = new Map<string, [Card, ...Card[]]>();
  for (const view of views) if (!byUuid.get(view.uuid)?.push(view)) byUuid.set(view.uuid, [view]);
  const cards = [...byUuid.values()].map(joinViews);
  const gpuSeconds = total(cards, heldSecondsOf);
  if (gpuSeconds === 0) return null;
  const secondsIn = (name: GpuClass) => total(cards, ({ seconds }) => seconds[name]);
  const meteredSeconds = total(cards, (card) => card.meteredSeconds);
  return {
    gpuSeconds,
    shares: Object.fromEntries(GPU_CLASSES.map((name) => [name, secondsIn(name) / gpuSeconds])) as ByGpuClass,
    wastedSeconds: secondsIn('idle'),
    energyJoules: meteredSeconds > 0 ? total(cards, ({ joules }) => joules) : null,
    isEnergyLowerBound: meteredSeconds > 0 && meteredSeconds < 0.98 * gpuSeconds,
    peakMemoryBytes: most(cards.map(({ peakMemoryBytes }) => peakMemoryBytes)),
    cards,
  };
}

/** In hours, as clusters charge them, once that is a readable figure. */
export const formatGpuTime = (seconds: number) =>
  seconds >= 360 ? formatCount(seconds / 3600, 'GPU-hour') : `${formatSeconds(seconds)} of a GPU`;

export const formatEnergy = ({ energyJoules, isEnergyLowerBound }: GpuAccount) =>
  (isEnergyLowerBound ? 'at least ' : '') + format(energyJoules, 'joules');

/** "41% busy, 59% idle; 2.4 GPU-hours wasted; 1.1 kWh". */
export function describeGpuAccount(account: GpuAccount): string {
  const { shares, wastedSeconds, energyJoules } = account;
  const classes = GPU_CLASSES.filter((name) => shares[name] >= 0.005).map(
    (name) => `${format(shares[name], 'share')} ${name}`,
  );
  const wasted = shares.idle >= 0.005 && `${formatGpuTime(wastedSeconds)} wasted`;
  return [classes.join(', '), wasted, energyJoules !== null && formatEnergy(account)].filter(Boolean).join('; ');
}

export const formatFreeGpus = (free: Resources | undefined, all: number) =>
  `${free ? (free.gpus ?? 0) : '–'} of ${formatCount(all, 'GPU')}`;
