// The monitor sends a wait only from when it first sees one, since most parts of a job never have most waits. Whoever
// reads a sample log puts the earlier zeros back. A series that was never sent, or a sample that was lost, stays unknown.
import type { Metric } from '@scansion/protocol';
import type { Series } from '../store/read-jobs.ts';
import type { Buckets, Tally } from './buckets.ts';
import type { SampleRow } from './entries.ts';

/** A sample that has this is one in which the threads of its focus were looked at. */
const LOOKED_AT: Metric = 'threads.count';
const OCCASIONAL = /^(blocked\.\w+|wait\.\w+|cpu\.systemCores|memory\.majorFaultsPerSecond)$/;

export const isOccasional = (metric: string) => OCCASIONAL.test(metric);

/** By the key of a series, the keys of those that are zero wherever it has a sample and they have none. */
export type ImpliedZeros = Map<number, number[]>;

export function impliedZerosOf(series: readonly Series[]): ImpliedZeros {
  const byFocus = new Map<string, number[]>();
  const implied: ImpliedZeros = new Map();
  for (const { key, metric, focus } of series) {
    const keys = byFocus.get(focus) ?? [];
    byFocus.set(focus, keys);
    if (metric === LOOKED_AT) implied.set(key, keys);
    else if (isOccasional(metric)) keys.push(key);
  }
  return implied;
}

export function rowWithZeros({ seriesKeys, values }: SampleRow, implied: ImpliedZeros): SampleRow {
  const sent = new Set(seriesKeys);
  const zeros = seriesKeys.flatMap((key) => implied.get(key)?.filter((other) => !sent.has(other)) ?? []);
  return { seriesKeys: [...seriesKeys, ...zeros], values: [...values, ...zeros.map(() => 0)] };
}

function zerosFor(lookedAt: Tally[], sent: Tally[]): Tally[] {
  const lacking = new Map<number, number>();
  for (const { atSeconds, count } of lookedAt) lacking.set(atSeconds, (lacking.get(atSeconds) ?? 0) + count);
  for (const { atSeconds, count } of sent) lacking.set(atSeconds, (lacking.get(atSeconds) ?? 0) - count);
  return [...lacking].flatMap(([atSeconds, count]) => (count > 0 ? { atSeconds, min: 0, sum: 0, max: 0, count } : []));
}

export function addZeros(bySeries: Buckets['bySeries'], implied: ImpliedZeros): void {
  for (const [lookedAtKey, keys] of implied) {
    for (const [starter, lookedAt] of bySeries.get(lookedAtKey) ?? []) {
      for (const key of keys) {
        const byStarter = bySeries.get(key) ?? new Map<number, Tally[]>();
        const sent = byStarter.get(starter) ?? [];
        bySeries.set(key, byStarter.set(starter, [...sent, ...zerosFor(lookedAt, sent)]));
      }
    }
  }
}
