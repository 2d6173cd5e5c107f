// With work W left in k leaves, overhead o for each and n workers, T = (W + k·o)/n + S, where the span S is one leaf's
// time: the last leaf runs alone. A leaf is reported as a chunk of as many items as its size.
import { type ChunkLoad, predictChunkGain } from '../farm/chunks.ts';

/** Leaves this much smaller than the cutoff, or larger, mean that work is not in proportion to size. */
const LEAF_SHARE = { least: 1 / 16, most: 1.5 };
/** Results and a change of knob wait for the end of a leaf. */
const LONGEST_LEAF_SECONDS = 0.1;

export interface CutoffLoad extends ChunkLoad {
  cutoff: number;
}

export function cutoffLoadOf(chunks: ChunkLoad, cutoff: number): CutoffLoad | undefined {
  const share = chunks.items / cutoff;
  return share >= LEAF_SHARE.least && share <= LEAF_SHARE.most ? { ...chunks, cutoff } : undefined;
}

export function bestCutoff(load: CutoffLoad, maxCutoff: number): number {
  const { cutoff, items: leafItems, itemsLeft, itemSeconds, messageSeconds, workers } = load;
  const leastTime = Math.sqrt((itemsLeft * messageSeconds) / (workers * itemSeconds));
  const wanted = Math.min(leastTime, LONGEST_LEAF_SECONDS / itemSeconds);
  // Problems are usually halved, so only a factor of two changes the leaves.
  return Math.max(1, Math.min(maxCutoff, Math.round(cutoff * 2 ** Math.round(Math.log2(wanted / leafItems)))));
}

export function predictCutoffGain(load: CutoffLoad, cutoff: number): number {
  return predictChunkGain(load, (load.items * cutoff) / load.cutoff);
}
