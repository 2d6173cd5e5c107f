import { type Comparison, METRICS, type Metric } from '@scansion/protocol';
import { useMemo } from 'react';
import type { Plot } from '../../charts/time/chartOption.ts';
import { marksOf } from '../../charts/time/marks.ts';
import type { ChartSpec, TraceSpec } from '../../charts/time/spec.ts';
import { TimeChart } from '../../charts/time/TimeChart.tsx';
import { TimeTools } from '../../charts/time/TimeTools.tsx';
import timeStyles from '../../charts/time/time.module.css';
import { tracesOf } from '../../charts/time/traces.ts';
import { useZoom } from '../../charts/time/useZoom.ts';
import { useSeries } from '../../live/useSeries.ts';
import { Refused } from '../../ui/Notice.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { RUNS } from './runs.ts';

interface Measure extends Pick<TraceSpec, 'meaning' | 'smoothingSeconds'> {
  title: string;
  metrics: [Metric, ...Metric[]];
  caption?: string;
}

const CHARTS: Measure[] = [
  { title: 'Throughput', metrics: ['farm.tasksPerSecond'], caption: 'tasks/s, smoothed', smoothingSeconds: 4 },
  { title: 'Busy workers', metrics: ['farm.busyWorkers'], caption: 'tasks at once' },
  { title: 'CPU', metrics: ['cpu.cores'], caption: 'cores' },
  { title: 'Waiting for a core', metrics: ['cpu.waitingThreads'], caption: 'threads' },
  { title: 'Memory', metrics: ['memory.bytes'] },
  {
    title: 'Read and written',
    metrics: ['io.readBytesPerSecond', 'io.writeBytesPerSecond'],
    meaning: 'Bytes read from files and pipes, and written to them.',
  },
];

/** Both runs on one axis, each from its own start. */
export function Overlay({ comparison: { a, b, actions } }: { comparison: Comparison }) {
  const [zoom, onZoom] = useZoom();
  const seriesA = useSeries({ kind: 'chart', job: a.id, ...zoom });
  const seriesB = useSeries({ kind: 'chart', job: b.id, ...zoom });
  const endSeconds = Math.ceil(Math.max(1, a.totals.wallSeconds, b.totals.wallSeconds));

  const plots = useMemo(() => {
    if (!seriesA || !seriesB) return [];
    const bucketSeconds = Math.max(seriesA.buffer.bucketSeconds, seriesB.buffer.bucketSeconds);
    const buffers = { a: seriesA.buffer.widened(bucketSeconds), b: seriesB.buffer.widened(bucketSeconds) };
    const span = zoom ?? { fromSeconds: 0, toSeconds: endSeconds };
    const marked = RUNS.flatMap(({ key, label }) =>
      marksOf({ actions: actions[key], findings: [] }, 0).actions.map((mark) => ({
        ...mark,
        label: `${label}: ${mark.label}`,
      })),
    );
    return CHARTS.map(({ title, caption, ...measure }): Plot => {
      const spec: ChartSpec = { title, caption, unit: METRICS[measure.metrics[0]].unit, compares: true, traces: [] };
      const traces = RUNS.flatMap(({ key, ...look }) =>
        tracesOf({ ...spec, traces: [{ ...look, ...measure }] }, buffers[key]),
      );
      return { spec, traces, bucketSeconds, span, marks: { actions: marked, findings: [] }, resting: 'mean' };
    }).filter(({ traces }) => traces.length > 0);
  }, [seriesA, seriesB, zoom, endSeconds, actions]);

  return (
    <Panel title="Both runs, each from its start" aside={<TimeTools plot={plots[0]} />}>
      <Refused error={seriesA?.error ?? seriesB?.error ?? null} />
      {seriesA && seriesB && plots.length === 0 && (
        <Quiet>Neither was sampled here. Samples are taken once a second.</Quiet>
      )}
      <div className={timeStyles.charts}>
        {plots.map((plot) => (
          <TimeChart key={plot.spec.title} plot={plot} onZoom={onZoom} />
        ))}
      </div>
    </Panel>
  );
}
