// Every hypothesis of the search.

import { cpuBound } from './cpu-bound/index.ts';
import { cpuStarved } from './cpu-starved/index.ts';
import { gcBound } from './gc-bound/index.ts';
import { gpuBound } from './gpu-bound/index.ts';
import { gpuStarved } from './gpu-starved/index.ts';
import { gpuUnused } from './gpu-unused/index.ts';
import type { Hypothesis } from './hypothesis.ts';
import { idleCores } from './idle-cores/index.ts';
import { ioBlocking } from './io-blocking/index.ts';
import { kernelBound } from './kernel-bound/index.ts';
import { loadImbalance } from './load-imbalance/index.ts';
import { masterBound } from './master-bound/index.ts';
import { memoryGrowth } from './memory-growth/index.ts';
import { memoryPressure } from './memory-pressure/index.ts';
import { serialSection } from './serial-section/index.ts';
import { smallIo } from './small-io/index.ts';
import { stalled } from './stalled/index.ts';
import { startBound } from './start-bound/index.ts';
import { syncWaiting } from './sync-waiting/index.ts';

/** In the order in which they are shown. The last has first call on the cost budget. */
export const HYPOTHESES: readonly Hypothesis[] = [
  cpuBound,
  idleCores,
  cpuStarved,
  syncWaiting,
  memoryPressure,
  ioBlocking,
  smallIo,
  loadImbalance,
  serialSection,
  masterBound,
  gcBound,
  kernelBound,
  startBound,
  memoryGrowth,
  stalled,
  gpuBound,
  gpuUnused,
  gpuStarved,
];

const BY_ID = new Map(HYPOTHESES.map((hypothesis) => [hypothesis.id, hypothesis]));

/** Undefined for an id that only rules give. */
export const hypothesisOf = (id: string): Hypothesis | undefined => BY_ID.get(id);

export const DEFAULT_THRESHOLDS = Object.fromEntries(HYPOTHESES.map(({ id, threshold }) => [id, threshold]));
