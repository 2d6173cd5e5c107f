// A history of load on the charts' time axis, where now is zero and the past is negative.
import { type Bucket, formatBriefSeconds, type LoadHistory } from '@scansion/protocol';
import type { Plot } from '../../charts/time/chartOption.ts';
import type { TraceSpec } from '../../charts/time/spec.ts';
import type { Point, Trace } from '../../charts/time/traces.ts';

export type HostHistory = LoadHistory['hosts'][number];
type Loads = HostHistory['raw'];

export const LOAD_COLOURS = { owner: 'series-second', pool: 'series-first' } as const;

const MEANINGS = {
  raw: 'The share of the host’s CPUs that work from outside the pool took, each second.',
  smoothed: 'Its average, which decides whether the host is idle.',
  heard: 'The average as the server knew it. Jobs are placed by this.',
};

export const RANGES = [
  { label: '1 min', seconds: 60 },
  { label: '5 min', seconds: 300 },
  { label: '1 h', seconds: 3600 },
  { label: '1 d', seconds: 86_400 },
  { label: '7 d', seconds: 604_800 },
] as const;
export const DEFAULT_RANGE = RANGES[1];

export function formatPast(seconds: number): string {
  const age = Math.round(-seconds);
  return age <= 0 ? 'now' : `${formatBriefSeconds(age)} ago`;
}

/** The samples since the last report have not come yet, so the last word stands in for them. */
export function ownerLoads({ smoothed, heard }: HostHistory): Loads {
  return smoothed.map((load, index) => load ?? heard[index] ?? null);
}

export function poolLoads({ pool, heard }: HostHistory, latest: number): Loads {
  return pool.map((load, index) => load ?? (heard[index] === null ? null : latest));
}

const endOf = (index: number, count: number, bucketSeconds: number) => (index + 1 - count) * bucketSeconds;

export function traceOf(
  look: Pick<TraceSpec, 'label' | 'meaning' | 'colour' | 'shape'>,
  loads: Loads,
  bucketSeconds: number,
): Trace {
  const buckets = loads.flatMap((load, index): Bucket[] =>
    load === null ? [] : [[endOf(index, loads.length, bucketSeconds), load, load, load]],
  );
  return { ...look, metrics: [], parts: [], buckets };
}

export function plotOf(title: string, { bucketSeconds, hosts }: LoadHistory, traces: Trace[]): Plot {
  return {
    spec: { title, unit: 'share', leastPeak: 1, traces },
    traces,
    bucketSeconds,
    span: { fromSeconds: -(hosts[0]?.heard.length ?? 1) * bucketSeconds, toSeconds: 0 },
    marks: { actions: [], findings: [] },
    resting: 'own-latest',
    formatTime: formatPast,
  };
}

/** The owner's load on one host at each step of its way to the server, with a dot for each report. */
export function hostPlot(history: LoadHistory, { raw, smoothed, heard, reports }: HostHistory): Plot {
  const { bucketSeconds } = history;
  const traces = [
    traceOf({ label: 'Raw', meaning: MEANINGS.raw, colour: 'series-raw', shape: 'line' }, raw, bucketSeconds),
    traceOf(
      { label: 'Smoothed', meaning: MEANINGS.smoothed, colour: LOAD_COLOURS.owner, shape: 'area' },
      smoothed,
      bucketSeconds,
    ),
    traceOf({ label: 'Last heard', meaning: MEANINGS.heard, colour: 'text', shape: 'limit' }, heard, bucketSeconds),
  ];
  const dots = reports.flatMap((count, index): Point[] =>
    count > 0 ? [[endOf(index, reports.length, bucketSeconds), heard[index] ?? null]] : [],
  );
  return { ...plotOf('Owner’s load', history, traces), dots: marksReports(history) ? dots : [] };
}

/** In longer buckets nearly every one has a report, and the dots would hide the lines. */
export function marksReports({ bucketSeconds }: LoadHistory): boolean {
  return bucketSeconds <= 5;
}
