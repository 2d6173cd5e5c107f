import { formatNumber, type Scaling } from '@scansion/protocol';
import type { ChartOption } from '../../charts/EChart.tsx';
import { axisText, BARE_AXIS, curveSeries, QUIET } from '../../charts/styles.ts';
import type { Palette } from '../../ui/palette.ts';

/** The ideal is cut off this far above what was measured, which it would otherwise flatten. */
const HEADROOM = 1.5;

export function scalingOption({ measured, fitted }: Scaling, palette: Palette): ChartOption {
  const [least = 1, most = 1] = [measured[0]?.[0], measured.at(-1)?.[0]];
  const top = Math.ceil(HEADROOM * Math.max(...measured.map(([, gain]) => gain)));
  const idealEnd = Math.min(most, least * top);
  const axis = { ...BARE_AXIS, type: 'value', splitLine: { lineStyle: { color: palette('border') } } } as const;
  return {
    grid: { left: 40, right: 16, top: 12, bottom: 24 },
    xAxis: {
      ...axis,
      min: least,
      max: most,
      minInterval: measured.every(([n]) => Number.isInteger(n)) ? 1 : 0,
      axisLabel: axisText(palette),
    },
    yAxis: {
      ...axis,
      min: 0,
      max: top,
      axisLabel: { ...axisText(palette), formatter: (gain: number) => `${formatNumber(gain)}×` },
    },
    series: [
      curveSeries(fitted, palette),
      {
        ...QUIET,
        id: 'ideal',
        symbol: 'none',
        data: [
          [least, 1],
          [idealEnd, idealEnd / least],
        ],
        lineStyle: { color: palette('muted'), type: 'dashed', width: 1.25 },
      },
      {
        ...QUIET,
        id: 'measured',
        symbol: 'circle',
        symbolSize: 8,
        showAllSymbol: true,
        data: measured,
        lineStyle: { opacity: 0 },
        itemStyle: { color: palette('accent') },
      },
    ],
  };
}
