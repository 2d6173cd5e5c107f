// The charts of the chosen series. Those with the same unit share one.
import { focusLabel, type Unit } from '@scansion/protocol';
import type { ChartSpec, TraceSpec } from '../../charts/time/spec.ts';
import { isBuiltIn, metricInfo } from '../../ui/metricInfo.ts';
import type { SeriesName } from '../../ui/seriesAddress.ts';

const LOOKS = [
  { colour: 'series-first', shape: 'line' },
  { colour: 'series-second', shape: 'line' },
  { colour: 'series-third', shape: 'line' },
  { colour: 'series-fourth', shape: 'dashed' },
  { colour: 'series-guide', shape: 'dashed' },
  { colour: 'series-first', shape: 'dashed' },
] as const;

export const MOST_SERIES = LOOKS.length;

const UNIT_TITLES: Record<Unit, string> = {
  cores: 'Cores',
  threads: 'Threads',
  count: 'Counts',
  bytes: 'Bytes',
  'bytes/s': 'Bytes a second',
  seconds: 'Time',
  'tasks/s': 'Tasks a second',
  share: 'Share of the time',
  gain: 'Gain',
};

export interface Line extends SeriesName, TraceSpec {}

interface Comparison extends ChartSpec {
  traces: Line[];
}

export function linesOf(chosen: SeriesName[]): Line[] {
  const brief = ({ metric, focus }: SeriesName) => `${metricInfo(metric).label} · ${focusLabel(focus)}`;
  return LOOKS.flatMap((look, index) => {
    const series = chosen[index];
    if (!series) return [];
    // A program and its stage may have one name, and two metrics one label.
    const clashes = chosen.some((other) => other !== series && brief(other) === brief(series));
    const label = clashes ? `${series.metric} · ${series.focus}` : brief(series);
    return { ...series, ...look, label, metrics: [series.metric] };
  });
}

/** A tool's own metric has a unit that only the tool knows, so it is compared only with itself. */
export function chartsOf(lines: Line[]): Comparison[] {
  const charts = new Map<string, Comparison>();
  for (const line of lines) {
    const { unit } = metricInfo(line.metric);
    const title = isBuiltIn(line.metric) ? UNIT_TITLES[unit] : line.metric;
    charts.set(title, { title, unit, traces: [...(charts.get(title)?.traces ?? []), line] });
  }
  return [...charts.values()];
}
