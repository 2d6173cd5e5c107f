// The charts of the chosen series. Those with the same unit share one.
import { focusLabel, type Unit } from '@scansion/protocol';
import type { ChartSpec, TraceSpec } from '../../charts/time/spec.ts';
import { isBuiltIn, metricInfo } from '../../ui/metricInfo.ts';
import type { ColourName } from '../../ui/palette.ts';
import type { SeriesName } from '../../ui/seriesAddress.ts';
import { THREAD_STATES } from '../../ui/threadStates.ts';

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
  watts: 'Power',
  joules: 'Energy',
};

export interface Line extends SeriesName, TraceSpec {}

interface Comparison extends ChartSpec {
  traces: Line[];
}

function stateOf({ metric }: SeriesName): ColourName | undefined {
  if (metric === 'wait.sync') return 'state-sync';
  if (metric === 'wait.io') return 'state-io';
  const state = THREAD_STATES.find(({ metrics }) => metrics.some((name) => name === metric));
  // The idle colour is made for areas, and is too faint for a line.
  return state?.colour === 'state-idle' ? undefined : state?.colour;
}

export function linesOf(chosen: SeriesName[]): Line[] {
  const brief = ({ metric, focus }: SeriesName) => `${metricInfo(metric).label} · ${focusLabel(focus)}`;
  return LOOKS.flatMap((look, index) => {
    const series = chosen[index];
    if (!series) return [];
    // A program and its stage may have one name, and two metrics one label.
    const clashes = chosen.some((other) => other !== series && brief(other) === brief(series));
    const label = clashes ? `${series.metric} · ${series.focus}` : brief(series);
    // A state keeps the colour that it has on every screen, unless another series would have it too.
    const state = stateOf(series);
    const colour = state && chosen.filter((other) => stateOf(other) === state).length === 1 ? state : look.colour;
    return { ...series, ...look, colour, label, metrics: [series.metric] };
  });
}

/** A tool's own metric has a unit that only the tool knows, so it is compared only with itself. */
export function chartsOf(lines: Line[]): Comparison[] {
  const charts = new Map<string, Comparison>();
  for (const line of lines) {
    const { unit } = metricInfo(line.metric);
    const title = isBuiltIn(line.metric) ? UNIT_TITLES[unit] : line.metric;
    charts.set(title, { title, unit, compares: true, traces: [...(charts.get(title)?.traces ?? []), line] });
  }
  return [...charts.values()];
}
