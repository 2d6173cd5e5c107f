import type { Needs, PastRun } from '@scansion/protocol';
import { findSimilar, type Keys, type Run } from './likeness.ts';
import { predictMemory } from './memory.ts';
import { outlookOf, quantile, type Sample, summarise } from './outlook.ts';

const LISTED_RUNS = 10;
/** A runtime's helper threads add a little to one busy thread, and need no core of their own. */
const SPARE_CORE_SHARE = 0.3;

export const wholeCores = (cores: number) => Math.max(1, Math.ceil(cores - SPARE_CORE_SHARE));

/** What the runs of `history`, newest first, say about a job. Null if none is like it. */
export function predictNeeds(keys: Keys, inputBytes: number | null, history: readonly Run[]): Needs | null {
  const similar = findSimilar(keys, history);
  if (!similar) return null;
  const { level, runs, closerBounds } = similar;
  const whole = runs.filter((run) => !run.isLowerBound);
  const memory = predictMemory(similar, inputBytes);
  const time = outlookOf(whole, (run) => run.seconds, inputBytes);
  const onCard = outlookOf(runs, (run) => run.gpuMemoryBytes ?? null, null).samples;
  const all = [...new Set([...closerBounds, ...runs])].sort((a, b) => b.startedAt - a.startedAt);
  return {
    level,
    runCount: all.length,
    runs: all.slice(0, LISTED_RUNS).map(pastRunOf),
    memoryBytes: memory.memoryBytes,
    ...(onCard.length > 0 && { gpuMemoryBytes: summarise(onCard) }),
    cores: predictCores(whole.length > 0 ? whole : runs),
    seconds: time.samples.length > 0 ? summarise(time.samples) : null,
    secondsByHost: byHost(time.samples),
    usesInputSize: memory.usesInputSize || time.factorFrom !== undefined,
    settings: latestSettings(all),
  };
}

function pastRunOf({ id, host, startedAt, seconds, cores, peakMemoryBytes, inputBytes, isLowerBound }: Run): PastRun {
  return { id, host, startedAt, seconds, cores, peakMemoryBytes, inputBytes, isLowerBound };
}

function predictCores(runs: Run[]): Needs['cores'] {
  const { samples } = outlookOf(runs, (run) => run.wantedCores, null);
  if (samples.length === 0) return null;
  const cores = summarise(samples);
  return { ...cores, reserve: wholeCores(cores.expected) };
}

function byHost(samples: Sample[]): Needs['secondsByHost'] {
  return [...new Set(samples.map(({ run }) => run.host))].map((host) => {
    const there = samples.filter(({ run }) => run.host === host);
    return { host, seconds: quantile(there, 0.5) };
  });
}

function latestSettings(runs: Run[]): Needs['settings'] {
  const settings = runs.flatMap((run) => run.settings.map((setting) => ({ ...setting, job: run.id })));
  return settings.filter(({ knob }, at) => settings.findIndex((other) => other.knob === knob) === at);
}
