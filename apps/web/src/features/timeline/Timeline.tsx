import { Button } from '@mantine/core';
import { focusLabel, isActive, type Job } from '@scansion/protocol';
import { IconX } from '@tabler/icons-react';
import { useMemo } from 'react';
import { TimeChart } from '../../charts/time/TimeChart.tsx';
import { TimeTools } from '../../charts/time/TimeTools.tsx';
import timeStyles from '../../charts/time/time.module.css';
import { tracesOf } from '../../charts/time/traces.ts';
import { usePlots } from '../../charts/time/usePlots.ts';
import { useZoom } from '../../charts/time/useZoom.ts';
import { useSeries } from '../../live/useSeries.ts';
import { Refused } from '../../ui/Notice.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { useUrlState } from '../../ui/useUrlState.ts';
import { chartSpecsFor } from './chartSpecs.ts';
import { FindingBands } from './FindingBands.tsx';

export function Timeline({ job }: { job: Job }) {
  const [params, change] = useUrlState();
  const focus = params.get('focus') || undefined;
  const [zoom, onZoom] = useZoom();
  const series = useSeries({ kind: 'chart', job: job.id, focus, ...zoom });

  // For a whole pipeline, the farm's metrics are its last stage's: the right throughput, but not all the workers.
  const showsWorkers = job.stages.length === 0 || focus !== undefined;
  const charts = useMemo(() => {
    if (!series) return [];
    const { buffer } = series;
    return chartSpecsFor(buffer.metrics, showsWorkers)
      .map((spec) => ({ spec, traces: tracesOf(spec, buffer), bucketSeconds: buffer.bucketSeconds }))
      .filter(({ traces }) => traces.length > 0);
  }, [series, showsWorkers]);
  const plots = usePlots(job, charts);

  const aside = (
    <TimeTools plot={plots[0]}>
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
    </TimeTools>
  );

  return (
    <Panel title={focus ? `Timeline of ${focusLabel(focus)}` : 'Timeline'} aside={aside}>
      <Refused error={series?.error ?? null} />
      {series && !series.error && plots.length === 0 && (
        <Quiet>
          {zoom || focus || !isActive(job)
            ? 'Nothing was sampled here. Samples are taken once a second.'
            : 'Waiting for the first sample, which takes a second.'}
        </Quiet>
      )}
      {plots[0] && job.findings.length > 0 && <FindingBands findings={job.findings} axis={plots[0]} onZoom={onZoom} />}
      <div className={timeStyles.charts}>
        {plots.map((plot) => (
          <TimeChart key={plot.spec.title} plot={plot} onZoom={onZoom} />
        ))}
      </div>
    </Panel>
  );
}
