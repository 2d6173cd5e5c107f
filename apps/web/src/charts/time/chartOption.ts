import { format, formatNumber, type Unit } from '@scansion/protocol';
import type { LineSeriesOption } from 'echarts/charts';
import type { Palette } from '../../ui/palette.ts';
import { formatMoment } from '../../ui/time.ts';
import type { ChartOption } from '../EChart.tsx';
import { axisText, BARE_AXIS, markLine, markText, QUIET } from '../styles.ts';
import { timeTicks, valueAxis } from '../ticks.ts';
import type { Marks } from './marks.ts';
import { type Span, shareOf } from './span.ts';
import type { ChartSpec } from './spec.ts';
import { meanLine, type Point, rangeStrokes, stack, type Trace } from './traces.ts';

/** The same for every chart, so that their times line up and the cursor can be laid over them. */
export const PLOT_MARGINS = { left: 62, right: 14, top: 16, bottom: 24 };

export interface Plot {
  spec: ChartSpec;
  traces: Trace[];
  bucketSeconds: number;
  span: Span;
  marks: Marks;
  /** What the legend gives while there is no cursor. `own-latest` is for traces that end at different times. */
  resting: 'latest' | 'own-latest' | 'mean';
  /** For an axis that is not a job's stopwatch. */
  formatTime?: (seconds: number) => string;
  /** Moments to mark with a dot. */
  dots?: Point[];
}

const LINE = { ...QUIET, symbol: 'none' } as const;
const LABEL_PIXELS = 96;

function traceSeries(trace: Trace, index: number, plot: Plot, palette: Palette): LineSeriesOption[] {
  const { label, shape, buckets } = trace;
  const color = palette(trace.colour);
  const common = { ...LINE, id: label, data: meanLine(buckets, plot.bucketSeconds) };
  if (shape === 'layer') {
    // Each layer is filled down to zero, with the lower ones painted over it.
    const lineStyle = { width: 0.5, color: palette('surface') };
    return [{ ...common, z: 20 - index, lineStyle, areaStyle: { color, opacity: 1 } }];
  }
  const dashed = shape === 'limit' || shape === 'dashed';
  return [
    { ...LINE, id: `${label} range`, data: rangeStrokes(buckets), lineStyle: { color, width: 1.5, opacity: 0.35 } },
    {
      ...common,
      step: shape === 'limit' && 'start',
      lineStyle: {
        color,
        width: shape === 'area' || plot.spec.compares ? 1.75 : 1.25,
        type: dashed ? [4, 3] : 'solid',
      },
      areaStyle: shape === 'area' ? { color, opacity: 0.14 } : undefined,
    },
  ];
}

function markSeries({ marks, span }: Plot, palette: Palette, plotPixels: number): LineSeriesOption {
  const actions = marks.actions
    .map((action) => ({ ...action, x: shareOf(span, action.atSeconds) * plotPixels }))
    .filter(({ x }) => x >= 0 && x <= plotPixels)
    .sort((a, b) => a.x - b.x);
  return {
    ...LINE,
    id: 'marks',
    data: [],
    markLine: {
      ...markLine(palette),
      z: 30,
      data: actions.map(({ atSeconds, label, x }, index) => ({
        xAxis: atSeconds,
        label: {
          // Of two labels that would collide, the later one stays.
          show: (actions[index + 1]?.x ?? Number.POSITIVE_INFINITY) - x > LABEL_PIXELS,
          formatter: () => label,
          align: plotPixels - x < LABEL_PIXELS / 2 ? 'right' : 'center',
          distance: 3,
          ...markText(palette),
        },
      })),
    },
  };
}

function dotSeries(data: Point[], palette: Palette): LineSeriesOption {
  const look = { symbol: 'circle', symbolSize: 4, itemStyle: { color: palette('text') }, lineStyle: { width: 0 } };
  return { ...LINE, ...look, id: 'dots', z: 25, showAllSymbol: true, data };
}

function axisLabel(value: number, { unit, caption }: { unit: Unit; caption?: string }): string {
  return caption || value === 0 ? formatNumber(value) : format(value, unit);
}

export function chartOption(plot: Plot, palette: Palette, widthPixels: number): ChartOption {
  const { spec, span } = plot;
  const tops = spec.traces[0]?.shape === 'layer' ? stack(plot.traces.map(({ buckets }) => buckets)) : [];
  const traces = plot.traces.map((trace, index) => ({ ...trace, buckets: tops[index] ?? trace.buckets }));
  const peak = Math.max(spec.leastPeak ?? 0, ...traces.flatMap(({ buckets }) => buckets.map(([, , , max]) => max)));
  const { max, interval } = valueAxis(peak, spec.unit);
  const plotPixels = widthPixels - PLOT_MARGINS.left - PLOT_MARGINS.right;
  const text = axisText(palette);
  return {
    grid: { ...PLOT_MARGINS, outerBoundsMode: 'none' },
    xAxis: {
      type: 'value',
      min: span.fromSeconds,
      max: span.toSeconds,
      splitLine: { show: false },
      ...BARE_AXIS,
      axisLabel: {
        ...text,
        margin: 11,
        formatter: plot.formatTime ?? formatMoment,
        customValues: timeTicks(
          span.fromSeconds,
          span.toSeconds,
          Math.max(2, plotPixels / (plot.formatTime ? 80 : 64)),
        ),
      },
    },
    yAxis: {
      type: 'value',
      min: 0,
      max,
      interval,
      ...BARE_AXIS,
      splitLine: { showMaxLine: false, lineStyle: { color: palette('border') } },
      axisLabel: { ...text, showMaxLabel: false, formatter: (value: number) => axisLabel(value, spec) },
    },
    series: [
      ...traces.flatMap((trace, index) => traceSeries(trace, index, plot, palette)),
      ...(plot.dots ? [dotSeries(plot.dots, palette)] : []),
      markSeries(plot, palette, plotPixels),
    ],
  };
}
