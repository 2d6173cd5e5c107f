// What the options of all charts share.
import type { LineSeriesOption } from 'echarts/charts';
import type { Palette } from '../ui/palette.ts';

/** A series that takes no notice of the pointer. */
export const QUIET = { type: 'line', silent: true, emphasis: { disabled: true } } as const;
export const BARE_AXIS = { axisTick: { show: false }, axisLine: { show: false } };

export const axisText = (palette: Palette) => ({ color: palette('muted'), fontSize: 10.5 });
export const markText = (palette: Palette) => ({ color: palette('accent'), fontSize: 10.5, fontWeight: 600 });

export function markLine(palette: Palette): LineSeriesOption['markLine'] {
  return { silent: true, symbol: 'none', lineStyle: { color: palette('accent'), type: 'solid', width: 1 } };
}

/** What a model makes of each value of a knob. */
export function curveSeries(data: number[][], palette: Palette): LineSeriesOption {
  const color = palette('series-first');
  return {
    ...QUIET,
    id: 'curve',
    symbol: 'none',
    data,
    lineStyle: { color, width: 1.75 },
    areaStyle: { color, opacity: 0.1 },
  };
}

export const COMMON = { animation: false, textStyle: { fontFamily: "'Inter Variable', sans-serif" } };
