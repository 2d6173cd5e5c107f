import { Button } from '@mantine/core';
import { focusLabel, isActive, type Job } from '@scansion/protocol';
import { IconX, IconZoomReset } from '@tabler/icons-react';
import { useCallback, useMemo } from 'react';
import { useSeries } from '../../live/useSeries.ts';
import { Refused } from '../../ui/Notice.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { formatMoment } from '../../ui/time.ts';
import { useUrlState } from '../../ui/useUrlState.ts';
import type { Plot } from './chartOption.ts';
import { chartSpecsFor } from './chartSpecs.ts';
import { marksOf } from './marks.ts';
import { parseZoom, type Span } from './span.ts';
import { TimeChart } from './TimeChart.tsx';
import styles from './timeline.module.css';
import { tracesOf } from './traces.ts';

/** A young job's charts fill from the left, instead of stretching two samples across the page. */
const LEAST_LIVE_SECONDS = 15;

function MarkKey({ job }: { job: Job }) {
  return (
    <>
      {job.actions.length > 0 && <span className={styles.actionKey}>action</span>}
      {job.findings.length > 0 && (
        <span className={styles.findingKey} data-tone={job.findings[0]?.severity}>
          finding
        </span>
      )}
    </>
  );
}

export function Timeline({ job }: { job: Job }) {
  const [params, change] = useUrlState();
  const focus = params.get('focus') || undefined;
  const zoom = useMemo(() => parseZoom(params.get('from'), params.get('to')), [params]);
  const onZoom = useCallback((span?: Span) => change({ from: span?.fromSeconds, to: span?.toSeconds }), [change]);
  const series = useSeries({ kind: 'chart', job: job.id, focus, ...zoom });

  const { actions, findings } = job;
  const live = isActive(job);
  const resting = live && !zoom ? 'latest' : 'mean';
  // In whole seconds, or every update of the job would redraw the charts between two samples.
  const wallSeconds = live ? Math.floor(job.totals.wallSeconds) : job.totals.wallSeconds;
  // For a whole pipeline, the farm's metrics are its last stage's: the right throughput, but not all the workers.
  const showsWorkers = job.stages.length === 0 || focus !== undefined;
  const plots = useMemo(() => {
    if (!series) return [];
    const { buffer } = series;
    const charts = chartSpecsFor(buffer.metrics, showsWorkers)
      .map((spec) => ({ spec, traces: tracesOf(spec, buffer) }))
      .filter(({ traces }) => traces.length > 0);
    const ends = charts.flatMap(({ traces }) => traces.map(({ buckets }) => buckets.at(-1)?.[0] ?? 0));
    const endSeconds = Math.max(wallSeconds, ...ends);
    const span = zoom ?? { fromSeconds: 0, toSeconds: Math.max(endSeconds, live ? LEAST_LIVE_SECONDS : 1) };
    const marks = marksOf({ actions, findings }, endSeconds);
    return charts.map((chart): Plot => ({ ...chart, span, marks, resting, bucketSeconds: buffer.bucketSeconds }));
  }, [series, zoom, wallSeconds, live, resting, actions, findings, showsWorkers]);

  const aside = (
    <div className={styles.tools}>
      <MarkKey job={job} />
      {resting === 'mean' && plots.length > 0 && <span>Legends give averages</span>}
      {focus && (
        <Button
          size="compact-xs"
          variant="default"
          leftSection={<IconX size={13} />}
          onClick={() => change({ focus: undefined })}
        >
          Show the whole job
        </Button>
      )}
      {zoom ? (
        <Button size="compact-xs" variant="default" leftSection={<IconZoomReset size={13} />} onClick={() => onZoom()}>
          Reset zoom ({formatMoment(zoom.fromSeconds)} to {formatMoment(zoom.toSeconds)})
        </Button>
      ) : (
        plots.length > 0 && <span>Drag across a chart to zoom</span>
      )}
    </div>
  );

  return (
    <Panel title={focus ? `Timeline of ${focusLabel(focus)}` : 'Timeline'} aside={aside}>
      <Refused error={series?.error ?? null} />
      {series && !series.error && plots.length === 0 && (
        <Quiet>
          {zoom || focus || !live
            ? 'Nothing was sampled here. Samples are taken once a second.'
            : 'Waiting for the first sample, which takes a second.'}
        </Quiet>
      )}
      <div className={styles.charts}>
        {plots.map((plot) => (
          <TimeChart key={plot.spec.title} plot={plot} onZoom={onZoom} />
        ))}
      </div>
    </Panel>
  );
}
