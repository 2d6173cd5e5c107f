// The means of a finding's figures over the whole span for which it has held.
import type { Metric, MetricValues } from '@scansion/protocol';
import type { Facts } from '../hypotheses/hypothesis.ts';
import type { SampleWindow } from './window.ts';

/** A span goes on if it is true again before one sample has been left out of it. */
const JOINING_SECONDS = 0.5;
const MOST_PLACES = 8;
const LEAST_PLACE_SHARE = 0.2;
/** These are left out of a sample until they first occur. Any other that is left out was not measured. */
const ZERO_IF_ABSENT =
  /^(blocked\.|gpu\.(\w+Cores|loaders)$|wait\.|code\.|runtime\.\w+Cores$|cpu\.systemCores$|memory\.majorFaultsPerSecond$)/;

interface Sums {
  seconds: number;
  /** By metric, its sum over time, and the time in which it was measured. */
  totals: MetricValues;
  measuredSeconds: MetricValues;
}

export interface Span {
  fromSeconds: number;
  toSeconds: number;
  job: Sums;
  own: Sums;
  /** By function, lock, call or file, its share summed over time; and the time in which those were measured. */
  places: [name: string, total: number][];
  placedSeconds: number;
}

export interface Present {
  window: SampleWindow;
  atSeconds: number;
  sinceSeconds: number;
  focus: string;
  /** By default, all that there are. */
  metrics: readonly Metric[] | undefined;
  /** Null where the places are measured and none stands out. */
  where: Facts['where'] | null;
}

const NO_SUMS: Sums = { seconds: 0, totals: {}, measuredSeconds: {} };

function added(sums: Sums, values: MetricValues | undefined, seconds: number, { metrics }: Present): Sums {
  if (!values) return sums;
  const [totals, measuredSeconds] = [{ ...sums.totals }, { ...sums.measuredSeconds }];
  for (const metric of metrics ?? (Object.keys(values) as Metric[])) {
    const value = values[metric];
    if (value === undefined) continue;
    totals[metric] = (totals[metric] ?? 0) + value * seconds;
    measuredSeconds[metric] = (measuredSeconds[metric] ?? 0) + seconds;
  }
  return { seconds: sums.seconds + seconds, totals, measuredSeconds };
}

function meansOf({ seconds, totals, measuredSeconds }: Sums): MetricValues {
  const means: MetricValues = {};
  for (const metric of Object.keys(totals) as Metric[]) {
    const measured = measuredSeconds[metric] ?? seconds;
    means[metric] = (totals[metric] ?? 0) / (measured < seconds && ZERO_IF_ABSENT.test(metric) ? seconds : measured);
  }
  return means;
}

/** Whether a claim that is made at this time or later could still continue it. */
export const mayGoOn = (span: Span, sinceSeconds: number) => sinceSeconds < span.toSeconds + JOINING_SECONDS;

export function extendSpan(before: Span | undefined, present: Present): Span {
  const { window, atSeconds, sinceSeconds, focus, where } = present;
  const start =
    before && mayGoOn(before, sinceSeconds)
      ? before
      : {
          fromSeconds: sinceSeconds,
          toSeconds: sinceSeconds,
          job: NO_SUMS,
          own: NO_SUMS,
          places: [],
          placedSeconds: 0,
        };
  let { job, own } = start;
  for (const { samples, seconds } of window.latest(atSeconds - start.toSeconds)) {
    job = added(job, samples[window.root], seconds, present);
    own = added(own, samples[focus], seconds, present);
  }
  const placedSeconds = where === undefined ? 0 : job.seconds - start.job.seconds;
  const places = new Map(start.places);
  if (where) places.set(where.name, (places.get(where.name) ?? 0) + where.share * placedSeconds);
  return {
    fromSeconds: start.fromSeconds,
    toSeconds: atSeconds,
    job,
    own,
    places: [...places].sort(([, a], [, b]) => b - a).slice(0, MOST_PLACES),
    placedSeconds: start.placedSeconds + placedSeconds,
  };
}

export function factsOf({ job, own, places: [first], placedSeconds }: Span): Pick<Facts, 'job' | 'own' | 'where'> {
  const where = first && { name: first[0], share: first[1] / placedSeconds };
  return { job: meansOf(job), own: meansOf(own), where: where && where.share >= LEAST_PLACE_SHARE ? where : undefined };
}
