import { CloseButton } from '@mantine/core';
import { hostFocus, isActive, type Job } from '@scansion/protocol';
import { useCallback, useMemo } from 'react';
import { useSeriesList } from '../../api/jobData.ts';
import { TimeChart } from '../../charts/time/TimeChart.tsx';
import { TimeTools } from '../../charts/time/TimeTools.tsx';
import { tracesOf } from '../../charts/time/traces.ts';
import { usePlots } from '../../charts/time/usePlots.ts';
import { useZoom } from '../../charts/time/useZoom.ts';
import { useSeriesByFocus } from '../../live/useSeries.ts';
import { Swatch } from '../../ui/Meter.tsx';
import { Refused } from '../../ui/Notice.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { formatSeries, parseSeries, type SeriesName } from '../../ui/seriesAddress.ts';
import { useUrlState } from '../../ui/useUrlState.ts';
import { chartsOf, linesOf } from './comparison.ts';
import styles from './explorer.module.css';
import { SeriesPicker } from './SeriesPicker.tsx';

/** Any metric on any focus, beside any other. */
export function Explorer({ job }: { job: Job }) {
  const [params, change] = useUrlState();
  const [zoom, onZoom] = useZoom();
  const list = useSeriesList(job);
  const { host } = job;
  const lines = useMemo(
    () =>
      linesOf(
        params.has('series') ? parseSeries(params.getAll('series')) : [{ metric: 'cpu.cores', focus: hostFocus(host) }],
      ),
    [params, host],
  );
  // One empty name stands for none, since no name at all brings back the first series.
  const choose = useCallback(
    (series: SeriesName[]) => change({ series: series.length > 0 ? series.map(formatSeries) : [''] }),
    [change],
  );
  const add = useCallback((series: SeriesName) => choose([...lines, series]), [choose, lines]);

  const foci = [...new Set(lines.map(({ focus }) => focus))];
  const byFocus = useSeriesByFocus(foci.map((focus) => ({ kind: 'chart', job: job.id, focus, ...zoom })));
  const charts = useMemo(
    () =>
      chartsOf(lines)
        .map((spec) => {
          const parts = spec.traces.flatMap((line) => {
            const buffer = byFocus[line.focus]?.buffer;
            return buffer ? [{ buffer, traces: tracesOf({ ...spec, traces: [line] }, buffer) }] : [];
          });
          const bucketSeconds = Math.max(1, ...parts.map(({ buffer }) => buffer.bucketSeconds));
          return { spec, traces: parts.flatMap(({ traces }) => traces), bucketSeconds };
        })
        .filter(({ traces }) => traces.length > 0),
    [lines, byFocus],
  );
  const plots = usePlots(job, charts);
  const drawn = new Set(charts.flatMap(({ traces }) => traces.map(({ label }) => label)));

  return (
    <Panel title="Explore" aside={<TimeTools plot={plots[0]} />}>
      <Refused error={list.error ?? foci.map((focus) => byFocus[focus]?.error).find(Boolean) ?? null} />
      {list.data &&
        (list.data.foci.length > 0 ? (
          <SeriesPicker list={list.data} chosen={lines} onAdd={add} />
        ) : (
          <Quiet>{isActive(job) ? 'Waiting for the first sample.' : 'The job ended before its first sample.'}</Quiet>
        ))}
      {lines.length === 0 && <Quiet>Choose a focus and a metric, and press Plot. Add more to compare them.</Quiet>}
      <ul className={styles.chosen} aria-label="Plotted">
        {lines.map((line) => (
          <li key={line.label} title={`${line.metric} on ${line.focus}`}>
            <Swatch colour={line.colour} dashed={line.shape === 'dashed'} />
            <span>{line.label}</span>
            {byFocus[line.focus] && !drawn.has(line.label) && <small>no samples here</small>}
            <CloseButton
              size="sm"
              aria-label={`Remove ${line.label}`}
              onClick={() => choose(lines.filter((other) => other !== line))}
            />
          </li>
        ))}
      </ul>
      <div className={styles.charts}>
        {plots.map((plot) => (
          // Its series arrive one by one, and a chart that is out of sight is drawn only once.
          <TimeChart key={`${plot.spec.title} ${plot.traces.length}`} plot={plot} onZoom={onZoom} />
        ))}
      </div>
    </Panel>
  );
}
