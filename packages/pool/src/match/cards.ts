// Which of a host's cards a job gets.
import { freeCardsOn, type Host, type LaunchOrder } from '@scansion/protocol';
import type { Waiting } from './waiting.ts';

const CARD_MEMORY = 'host.gpuMemoryBytes';

/** Keeps a job off cards that its earlier runs would not have fitted, unless it has a condition of its own on that. */
export function learnedConditionsOf({ spec, allocation, predicted }: Waiting): string[] {
  const bytes = allocation.gpus && predicted?.gpuMemoryBytes?.expected;
  const isStated = spec.require.some((source) => source.includes(CARD_MEMORY));
  return bytes && !isStated ? [`${CARD_MEMORY} >= ${Math.floor(bytes / 2 ** 20)} * MiB`] : [];
}

/** A job that asked for none is kept off the cards that other jobs have. Undefined on a host with no cards. */
export function chooseCards({ allocation: { gpus = 0 } }: Waiting, host: Host): LaunchOrder['cards'] {
  const all = host.load.cards?.map(({ uuid }) => uuid);
  if (!all) return undefined;
  const own = freeCardsOn(host)
    .slice(0, gpus)
    .map(({ uuid }) => uuid);
  const ungranted = all.filter((uuid) => !host.jobs.some(({ cards }) => cards?.includes(uuid)));
  return { own, visible: gpus > 0 ? own : ungranted.length < all.length ? ungranted : undefined };
}
