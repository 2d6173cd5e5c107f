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

/** Undefined on a host that offers no cards, whose jobs see what its agent sees. */
export function chooseCards({ allocation: { gpus = 0 } }: Waiting, host: Host): LaunchOrder['cards'] {
  return (
    host.load.cards &&
    freeCardsOn(host)
      .slice(0, gpus)
      .map(({ uuid, index }) => ({ uuid, index }))
  );
}
