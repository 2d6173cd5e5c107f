// Cuts a run into steps, where its busiest program or its use of the cores changes for good.
import { type ByClass, byClass, LIMITS } from '@scansion/protocol';

/** A change must last this long, or this share of the run so far, to begin a step. */
const LASTING = { seconds: 1.9, ofUseSeconds: 3.9, share: 0.01 };
const WAITING_CORES = 0.15;
const ONE_CORE = 1.35;
const MOST_NAMES = 4;

export type Use = 'waiting' | 'one-core' | 'parallel';

export interface Stretch {
  /** What runs. The stretches of one step have the same, and the same use. */
  key: string;
  use: Use;
  fromSeconds: number;
  toSeconds: number;
  /** In core-seconds. */
  spent: ByClass;
  peakMemoryBytes: number | null;
  /** By the time that each led, the longest first. */
  names: { name: string; program: string; seconds: number }[];
}

/** The last step is under way. A stretch that differs from it is pending until it has lasted. */
export interface Steps {
  steps: readonly Stretch[];
  pending: Stretch | null;
}

export const useOf = (cores: number): Use =>
  cores < WAITING_CORES ? 'waiting' : cores < ONE_CORE ? 'one-core' : 'parallel';
export const lengthOf = ({ fromSeconds, toSeconds }: Pick<Stretch, 'fromSeconds' | 'toSeconds'>) =>
  toSeconds - fromSeconds;

/** It is what the longer of the two was. */
function joined(earlier: Stretch, later: Stretch): Stretch {
  const { key, use } = lengthOf(later) > lengthOf(earlier) ? later : earlier;
  const names = earlier.names.map((each) => ({ ...each }));
  for (const each of later.names) {
    const known = names.find(({ name }) => name === each.name);
    if (known) known.seconds += each.seconds;
    else names.push(each);
  }
  return {
    key,
    use,
    fromSeconds: earlier.fromSeconds,
    toSeconds: later.toSeconds,
    spent: byClass((name) => earlier.spent[name] + later.spent[name]),
    peakMemoryBytes: Math.max(earlier.peakMemoryBytes ?? 0, later.peakMemoryBytes ?? 0) || null,
    names: names.sort((a, b) => b.seconds - a.seconds).slice(0, MOST_NAMES),
  };
}

const isLike = (a: Stretch, b: Stretch) => a.key === b.key && a.use === b.use;

function extended(steps: readonly Stretch[], stretch: Stretch | null): readonly Stretch[] {
  const last = steps.at(-1);
  if (!stretch) return steps;
  return last ? steps.with(-1, joined(last, stretch)) : [stretch];
}

function begun(steps: readonly Stretch[], step: Stretch): readonly Stretch[] {
  const [first] = steps;
  // A run's first moments belong to what follows them.
  if (first && steps.length === 1 && lengthOf(first) < LASTING.seconds) return extended(steps, step);
  if (steps.length < LIMITS.steps) return [...steps, step];
  const together = steps.slice(1).map((each, at) => joined(steps[at] as Stretch, each));
  const shortest = together.reduce((least, each) => (lengthOf(each) < lengthOf(least) ? each : least));
  return [...steps.toSpliced(together.indexOf(shortest), 2, shortest), step];
}

export function addStretch({ steps, pending }: Steps, sample: Stretch): Steps {
  const last = steps.at(-1);
  if (!last || isLike(last, sample)) return { steps: extended(extended(steps, pending), sample), pending: null };
  // The sample in which one program follows another has a mixture of their uses.
  const isMixture = pending && pending.key === sample.key && pending.key !== last.key;
  // Work is no part of the wait before it, however brief its first programs are.
  const endsWait = pending && last.use === 'waiting' && pending.use !== 'waiting' && sample.use !== 'waiting';
  const goesOn = pending && (isLike(pending, sample) || isMixture || endsWait);
  const next = goesOn ? { ...joined(pending, sample), key: sample.key, use: sample.use } : sample;
  const before = goesOn ? steps : extended(steps, pending);
  const leastSeconds = Math.max(
    next.key === last.key ? LASTING.ofUseSeconds : LASTING.seconds,
    LASTING.share * next.toSeconds,
  );
  return lengthOf(next) >= leastSeconds
    ? { steps: begun(before, next), pending: null }
    : { steps: before, pending: next };
}

/** With what is pending counted in the last. */
export const settled = ({ steps, pending }: Steps): readonly Stretch[] => extended(steps, pending);
