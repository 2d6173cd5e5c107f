import { type CurvePoint, format, formatNumber, type Model } from '@scansion/protocol';
import type { ChartOption } from '../../charts/EChart.tsx';
import { axisText, BARE_AXIS, curveSeries, markLine, markText, QUIET } from '../../charts/styles.ts';
import { valueAxis } from '../../charts/ticks.ts';
import type { Palette } from '../../ui/palette.ts';

const POINTS = { ...QUIET, lineStyle: { width: 0 }, showAllSymbol: true } as const;

const pair = ({ value, throughput }: CurvePoint) => [value, throughput];
const compact = new Intl.NumberFormat('en', { notation: 'compact' });

export function pointAt(model: Model, value: number): CurvePoint | undefined {
  return model.curve.find((point) => point.value === value);
}

export function modelOption(model: Model, palette: Palette): ChartOption {
  const points = [...model.curve, ...model.measured];
  const values = points.map(({ value }) => value);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const { max, interval } = valueAxis(Math.max(...points.map(({ throughput }) => throughput)), model.unit);
  // On a wide range, all that matters would be squeezed into the left edge.
  const isLogarithmic = least > 0 && most / least > 100;
  const share = isLogarithmic
    ? Math.log(model.value / least) / Math.log(most / least)
    : (model.value - least) / (most - least || 1);
  const text = axisText(palette);
  const marked = (value: number) => model.curve.filter((point) => point.value === value).map(pair);
  const ring = (color: string) => ({ color: palette('surface'), borderColor: color, borderWidth: 2 });
  const amount = (value: number) => (value < 1000 ? formatNumber(value) : compact.format(value));
  const edge = { ...QUIET, symbol: 'none', lineStyle: { width: 0 }, stack: 'band' } as const;
  const band = model.curve.every(({ high }) => high !== undefined)
    ? [
        { ...edge, id: 'low', data: model.curve.map(({ value, low = 0 }) => [value, low]) },
        {
          ...edge,
          id: 'band',
          areaStyle: { color: palette('series-first'), opacity: 0.18 },
          data: model.curve.map(({ value, low = 0, high = 0 }) => [value, high - low]),
        },
      ]
    : [];
  return {
    grid: { left: model.unit === 'bytes/s' ? 62 : 38, right: 14, top: 20, bottom: 22, outerBoundsMode: 'none' },
    xAxis: {
      ...BARE_AXIS,
      ...(isLogarithmic ? { type: 'log', logBase: 2 } : { type: 'value', minInterval: 1 }),
      min: least,
      max: most,
      splitLine: { show: false },
      axisLabel: { ...text, hideOverlap: true, formatter: (value: number) => amount(Math.round(value)) },
    },
    yAxis: {
      ...BARE_AXIS,
      type: 'value',
      min: 0,
      max,
      interval,
      splitLine: { showMaxLine: false, lineStyle: { color: palette('border') } },
      axisLabel: {
        ...text,
        showMaxLabel: false,
        formatter: (value: number) => (model.unit === 'bytes/s' && value ? format(value, model.unit) : amount(value)),
      },
    },
    series: [
      ...band,
      {
        ...curveSeries(model.curve.map(pair), palette),
        ...(band.length > 0 && { areaStyle: { opacity: 0 } }),
        markLine: {
          ...markLine(palette),
          z: 2,
          label: {
            formatter: 'You are here',
            align: share < 0.12 ? 'left' : share > 0.88 ? 'right' : 'center',
            ...markText(palette),
          },
          data: [{ xAxis: model.value }],
        },
      },
      {
        ...POINTS,
        id: 'fastest',
        symbol: 'diamond',
        symbolSize: 17,
        itemStyle: ring(palette('state-running')),
        data: marked(model.fastest),
      },
      {
        ...POINTS,
        id: 'economical',
        symbol: 'rect',
        symbolSize: 9,
        itemStyle: ring(palette('series-second')),
        data: marked(model.economical),
      },
      {
        ...POINTS,
        id: 'measured',
        symbol: 'circle',
        symbolSize: 7,
        itemStyle: { color: palette('text') },
        data: model.measured.map(pair),
      },
    ],
  };
}
