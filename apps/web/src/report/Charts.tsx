// The timeline's charts, drawn as SVG from the options that the dashboard uses.

import { type Chart, format, formatNumber, type Job } from '@scansion/protocol';
import { LineChart } from 'echarts/charts';
import { GridComponent, MarkLineComponent } from 'echarts/components';
import { init, use as register } from 'echarts/core';
import { SVGRenderer } from 'echarts/renderers';
import type { ChartOption } from '../charts/EChart.tsx';
import { COMMON } from '../charts/styles.ts';
import { chartOption, PLOT_MARGINS, type Plot } from '../charts/time/chartOption.ts';
import { marksOf } from '../charts/time/marks.ts';
import { averageOf, type Trace, tracesOf } from '../charts/time/traces.ts';
import { chartSpecsFor } from '../features/timeline/chartSpecs.ts';
import { SeriesBuffer } from '../live/seriesBuffer.ts';
import { Swatch } from '../ui/Meter.tsx';
import { Panel } from '../ui/Panel.tsx';
import { cssColour } from '../ui/palette.ts';

register([LineChart, GridComponent, MarkLineComponent, SVGRenderer]);

/** The drawing is then scaled to the page. */
const SIZE = { width: 420, height: 140 };

const isDashed = ({ shape }: Trace) => shape === 'dashed' || shape === 'limit';

/** ECharts escapes the text that it draws. The colours stay variables, so they follow the reader's theme. */
export function drawSvg(option: ChartOption, size = SIZE): string {
  const chart = init(null, null, { renderer: 'svg', ssr: true, ...size });
  chart.setOption({ ...COMMON, ...option });
  const svg = chart.renderToSVGString();
  chart.dispose();
  return svg;
}

function StillChart({ plot }: { plot: Plot }) {
  const { spec, traces, marks, span } = plot;
  const percent = (seconds: number) => `${Number((100 * Math.min(1, seconds / span.toSeconds)).toFixed(2))}%`;
  const margin = (pixels: number) => `${((100 * pixels) / SIZE.width).toFixed(2)}%`;
  const figureOf = (value: number) =>
    /^(bytes|watts)/.test(spec.unit) ? format(value, spec.unit) : formatNumber(value);
  return (
    <figure className="chart" aria-label={spec.title}>
      <figcaption>
        <h3>
          {spec.title} <small>{spec.caption}</small>
        </h3>
        {traces
          .filter((trace) => trace.shape !== 'layer' || averageOf(trace) > 0)
          .map((trace) => (
            <span key={trace.label}>
              <Swatch colour={trace.colour} dashed={isDashed(trace)} /> {trace.label}{' '}
              <b>{figureOf(averageOf(trace))}</b>
            </span>
          ))}
      </figcaption>
      <div
        className="plot"
        aria-hidden
        dangerouslySetInnerHTML={{ __html: drawSvg(chartOption(plot, cssColour, SIZE.width)) }}
      />
      <div className="bands" style={{ marginLeft: margin(PLOT_MARGINS.left), marginRight: margin(PLOT_MARGINS.right) }}>
        {marks.findings.map(({ fromSeconds, toSeconds }, index) => (
          <i
            key={index}
            className="finding"
            style={{ left: percent(fromSeconds), width: percent(toSeconds - fromSeconds) }}
          />
        ))}
      </div>
    </figure>
  );
}

export function Charts({ job, chart }: { job: Job; chart: Chart }) {
  const buffer = new SeriesBuffer();
  buffer.apply(chart);
  const plots = chartSpecsFor(buffer.metrics, job.stages.length === 0)
    .map((spec) => ({ spec, traces: tracesOf(spec, buffer) }))
    .filter(({ traces }) => traces.length > 0);
  if (plots.length === 0) return null;
  const endSeconds = Math.max(1, job.totals.wallSeconds);
  const all = marksOf({ ...job, findings: job.findings.filter(({ severity }) => severity !== 'info') }, endSeconds);
  // A span too brief to see would only make the file larger.
  const marks = {
    ...all,
    findings: all.findings.filter((span) => span.toSeconds - span.fromSeconds >= endSeconds / SIZE.width),
  };
  const key = (
    <>
      {marks.actions.length > 0 && (
        <span className="key">
          <i className="action" /> action
        </span>
      )}
      {marks.findings.length > 0 && (
        <span className="key">
          <i className="finding" /> finding
        </span>
      )}
      <span>Figures are means over the run</span>
    </>
  );
  return (
    <Panel title="Timeline" aside={key}>
      <div className="charts">
        {plots.map((plot) => (
          <StillChart
            key={plot.spec.title}
            plot={{
              ...plot,
              marks,
              span: { fromSeconds: 0, toSeconds: endSeconds },
              bucketSeconds: chart.bucketSeconds,
              resting: 'mean',
            }}
          />
        ))}
      </div>
    </Panel>
  );
}
