import { formatNumber, formatSeconds, type RuleView } from '@scansion/protocol';
import { useCallback } from 'react';
import { type ChartOption, EChart } from '../../../charts/EChart.tsx';
import { axisText, BARE_AXIS, curveSeries, markLine, markText, QUIET } from '../../../charts/styles.ts';
import type { Palette } from '../../../ui/palette.ts';
import styles from './inspector.module.css';

type RuleCurve = NonNullable<RuleView['curve']>;

function curveOption({ now, best, points }: RuleCurve, palette: Palette): ChartOption {
  const values = [now, ...points.map(([value]) => value)];
  const [min, max] = [Math.min(...values), Math.max(...values)];
  const axisLabel = { ...axisText(palette), hideOverlap: true };
  return {
    grid: { left: 54, right: 16, top: 20, bottom: 22, outerBoundsMode: 'none' },
    xAxis: {
      ...BARE_AXIS,
      ...(min > 0 && max / min > 100 ? { type: 'log', logBase: 2 } : { type: 'value', minInterval: 1 }),
      min,
      max,
      axisLabel: { ...axisLabel, formatter: formatNumber },
      splitLine: { show: false },
    },
    yAxis: {
      ...BARE_AXIS,
      type: 'value',
      splitNumber: 3,
      axisLabel: { ...axisLabel, formatter: (seconds: number) => (seconds > 0 ? formatSeconds(seconds) : '0') },
      splitLine: { lineStyle: { color: palette('border') } },
    },
    series: [
      {
        ...curveSeries(points, palette),
        markLine: {
          ...markLine(palette),
          label: { formatter: `Now ${now}`, ...markText(palette) },
          data: [{ xAxis: now }],
        },
      },
      {
        ...QUIET,
        id: 'best',
        symbol: 'diamond',
        symbolSize: 15,
        itemStyle: { color: palette('surface'), borderColor: palette('state-running'), borderWidth: 2 },
        data: points.filter(([value]) => value === best),
      },
    ],
  };
}

/** The rule's own performance function. */
export function Curve({ curve }: { curve: RuleCurve }) {
  const option = useCallback((palette: Palette) => curveOption(curve, palette), [curve]);
  return (
    <figure className={styles.curve}>
      <figcaption>
        <strong>Its model’s time by {curve.knob}</strong> is least at {curve.best}
      </figcaption>
      <div>
        <EChart option={option} />
      </div>
    </figure>
  );
}
