// The timeline's charts as SVG. The drawing stretches to any width, so its labels are HTML and keep their size.
import { type Chart, format, formatNumber, type Job, type Unit } from '@scansion/protocol';
import { timeTicks, valueAxis } from '../charts/ticks.ts';
import { type Marks, marksOf } from '../charts/time/marks.ts';
import type { ChartSpec } from '../charts/time/spec.ts';
import { averageOf, meanLine, rangeStrokes, stack, type Trace, tracesOf } from '../charts/time/traces.ts';
import { chartSpecsFor } from '../features/timeline/chartSpecs.ts';
import { SeriesBuffer } from '../live/seriesBuffer.ts';
import { Swatch } from '../ui/Meter.tsx';
import { Panel } from '../ui/Panel.tsx';
import { cssColour } from '../ui/palette.ts';
import { formatMoment } from '../ui/time.ts';
import { BOX, type Frame, fillPath, linePath } from './paths.ts';

/** With more actions than this, their labels would lie on each other. */
const MOST_LABELS = 1;

const percent = (share: number) => `${Number((100 * share).toFixed(2))}%`;
const formatTick = (value: number, unit: Unit) =>
  unit.startsWith('bytes') && value > 0 ? format(value, unit) : formatNumber(value);
const isDashed = ({ shape }: Trace) => shape === 'dashed' || shape === 'limit';

function Drawing({ traces, frame, bucketSeconds }: { traces: Trace[]; frame: Frame; bucketSeconds: number }) {
  return traces.map(({ label, shape, colour, buckets }) => {
    const points = meanLine(buckets, bucketSeconds);
    return (
      <g key={label} className={shape} style={{ color: cssColour(colour) }}>
        {(shape === 'area' || shape === 'layer') && <path className="fill" d={fillPath(points, frame)} />}
        {shape === 'area' && <path className="range" d={linePath(rangeStrokes(buckets), frame)} />}
        {shape !== 'layer' && <path d={linePath(points, frame, shape === 'limit')} />}
      </g>
    );
  });
}

interface Plot {
  spec: ChartSpec;
  traces: Trace[];
  marks: Marks;
  endSeconds: number;
  bucketSeconds: number;
}

function StillChart({ spec, traces, marks, endSeconds, bucketSeconds }: Plot) {
  const layers = traces.filter(({ shape }) => shape === 'layer');
  const tops = stack(layers.map(({ buckets }) => buckets));
  // Each layer is filled down to the axis, so the highest is drawn first.
  const drawn = [
    ...layers.map((layer, index) => ({ ...layer, buckets: tops[index] ?? [] })).reverse(),
    ...traces.filter(({ shape }) => shape !== 'layer'),
  ];
  const peak = Math.max(...drawn.flatMap(({ buckets }) => buckets.map(([, , , max]) => max)));
  const { max, interval } = valueAxis(peak, spec.unit);
  const levels = Array.from({ length: Math.floor(max / interval) + 1 }, (_, index) => index * interval);
  const at = (seconds: number) => percent(Math.min(1, seconds / endSeconds));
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
              <b>{formatTick(averageOf(trace), spec.unit)}</b>
            </span>
          ))}
      </figcaption>
      <div className="plot" aria-hidden>
        {levels.map((level) => (
          <span key={level} className="level" style={{ bottom: percent(level / max) }}>
            <span>{formatTick(level, spec.unit)}</span>
          </span>
        ))}
        <svg viewBox={`0 0 ${BOX.width} ${BOX.height}`} preserveAspectRatio="none" aria-hidden="true">
          <Drawing traces={drawn} frame={{ endSeconds, max }} bucketSeconds={bucketSeconds} />
        </svg>
        {marks.findings.map(({ fromSeconds, toSeconds }, index) => (
          <i key={index} className="finding" style={{ left: at(fromSeconds), width: at(toSeconds - fromSeconds) }} />
        ))}
        {marks.actions.map(({ atSeconds, label }, index) => (
          <i
            key={index}
            className="action"
            data-late={atSeconds > endSeconds / 2 || undefined}
            style={{ left: at(atSeconds) }}
          >
            {marks.actions.length <= MOST_LABELS && <span>{label}</span>}
          </i>
        ))}
        {timeTicks(0, endSeconds, 5).map((seconds) => (
          <span key={seconds} className="moment" style={{ left: at(seconds) }}>
            {formatMoment(seconds)}
          </span>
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
    findings: all.findings.filter((span) => span.toSeconds - span.fromSeconds >= endSeconds / BOX.width),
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
            {...plot}
            marks={marks}
            endSeconds={endSeconds}
            bucketSeconds={chart.bucketSeconds}
          />
        ))}
      </div>
    </Panel>
  );
}
