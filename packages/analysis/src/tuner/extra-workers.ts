// How much of a job's peak memory is owed to workers that were added while it ran. Its next run starts without them.
import type { Knob } from '@scansion/protocol';
import { generationOf, type Reading } from '../reading.ts';
import type { Change } from './arm.ts';

/** The knobs whose value is a count of workers. */
export const WORKER_KNOBS = /^(workers$|replicas\.)/;

interface Turned {
  /** The job's own count, the one that was last asked for, and the highest. */
  own: number;
  asked: number;
  most: number;
  generation: number;
  /** The job's memory for each worker at its own count. */
  workerBytes: number;
}

interface Extra {
  /** The job's own count over the present one. */
  ownShare: number;
  bytes: number;
}

export interface ExtraWorkers {
  turned: Record<string, Turned>;
  peakBytes: number;
  ownPeakBytes: number;
  /** As of the last sample. */
  extra: Extra;
}

const NO_EXTRA: Extra = { ownShare: 1, bytes: 0 };

export const noExtraWorkers = (): ExtraWorkers => ({ turned: {}, peakBytes: 0, ownPeakBytes: 0, extra: NO_EXTRA });

export function noteChange(before: ExtraWorkers, change: Change, window: readonly Reading[]): ExtraWorkers {
  if (!WORKER_KNOBS.test(change.knob)) return before;
  const [own, asked] = [Number(change.from), Number(change.to)];
  const workerBytes = Math.max(0, ...window.map(({ values }) => values['memory.bytes'] ?? 0)) / Math.max(1, own);
  const first = before.turned[change.knob] ?? { own, most: own, generation: generationOf(window.at(-1)), workerBytes };
  return {
    ...before,
    turned: { ...before.turned, [change.knob]: { ...first, asked, most: Math.max(first.most, asked) } },
  };
}

/** `reading` is new. The last frame may have none, and still a higher peak. */
export function notePeak(
  before: ExtraWorkers,
  knobs: readonly Knob[],
  reading: Reading | undefined,
  peakBytes: number,
): ExtraWorkers {
  const {
    'farm.busyWorkers': busy = 0,
    'farm.taskPeakBytes': taskBytes,
    'memory.bytes': sampled = 0,
  } = reading?.values ?? {};
  const generation = generationOf(reading);
  const turned: ExtraWorkers['turned'] = {};
  let extra = NO_EXTRA;
  for (const [name, one] of Object.entries(before.turned)) {
    const knob = knobs.find((each) => each.name === name && each.available);
    const isNextFarm = knob && generation !== 0 && generation !== one.generation;
    // The jobserver's slots pass to the next farm. Any other begins with a count of its own.
    if (isNextFarm && knob.requested !== one.asked) continue;
    turned[name] = isNextFarm ? { ...one, generation } : one;
    const count = knob ? Math.min(one.most, Math.max(Number(knob.value), Math.ceil(busy))) : 0;
    if (count <= one.own) continue;
    const bytes = (count - one.own) * (taskBytes ?? one.workerBytes);
    extra = { ownShare: Math.min(extra.ownShare, one.own / count), bytes: extra.bytes + bytes };
  }
  // Workers that have just left were there for a part of this sample.
  const most = extra.ownShare <= before.extra.ownShare ? extra : before.extra;
  const bytes = peakBytes > before.peakBytes ? peakBytes : sampled;
  // Of the two ways to take them out, the one that leaves more, since too little would kill the next run.
  const ownPeakBytes = Math.max(before.ownPeakBytes, bytes * most.ownShare, bytes - most.bytes);
  return { turned, extra, ownPeakBytes, peakBytes: Math.max(before.peakBytes, peakBytes) };
}

export function extraBytesOf({ peakBytes, ownPeakBytes }: ExtraWorkers): number {
  return Math.max(0, Math.round(peakBytes - ownPeakBytes));
}
