// Every hypothesis of the search.
import { cpuBound } from './cpu-bound/index.ts';
import { cpuStarved } from './cpu-starved/index.ts';
import type { Hypothesis } from './hypothesis.ts';
import { ioBlocking } from './io-blocking/index.ts';
import { memoryPressure } from './memory-pressure/index.ts';
import { smallIo } from './small-io/index.ts';
import { syncWaiting } from './sync-waiting/index.ts';

/** In the order in which they are shown. The last has first call on the cost budget. */
export const HYPOTHESES: readonly Hypothesis[] = [
  cpuBound,
  cpuStarved,
  syncWaiting,
  memoryPressure,
  ioBlocking,
  smallIo,
];

/** The id of the one whose time is not lost. */
export const USEFUL_WORK = cpuBound.id;

const BY_ID = new Map(HYPOTHESES.map((hypothesis) => [hypothesis.id, hypothesis]));

/** Undefined for the finding of a rule. */
export const hypothesisOf = (id: string): Hypothesis | undefined => BY_ID.get(id);

export const DEFAULT_THRESHOLDS = Object.fromEntries(HYPOTHESES.map(({ id, threshold }) => [id, threshold]));
