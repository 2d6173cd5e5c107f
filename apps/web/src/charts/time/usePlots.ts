import { isActive, type Job } from '@scansion/protocol';
import { useMemo } from 'react';
import type { Plot } from './chartOption.ts';
import { marksOf } from './marks.ts';
import { useZoom } from './useZoom.ts';

/** A young job's charts fill from the left, instead of stretching two samples across the page. */
const LEAST_LIVE_SECONDS = 15;

/** Puts charts on the job's time axis, with its marks. */
export function usePlots(job: Job, charts: Pick<Plot, 'spec' | 'traces' | 'bucketSeconds'>[]): Plot[] {
  const [zoom] = useZoom();
  const { actions, findings } = job;
  const live = isActive(job);
  // In whole seconds, or every update of the job would redraw the charts between two samples.
  const wallSeconds = live ? Math.floor(job.totals.wallSeconds) : job.totals.wallSeconds;
  return useMemo(() => {
    const ends = charts.flatMap(({ traces }) => traces.map(({ buckets }) => buckets.at(-1)?.[0] ?? 0));
    const endSeconds = Math.max(wallSeconds, ...ends);
    const span = zoom ?? { fromSeconds: 0, toSeconds: Math.max(endSeconds, live ? LEAST_LIVE_SECONDS : 1) };
    const marks = marksOf({ actions, findings }, endSeconds);
    return charts.map((chart): Plot => ({ ...chart, span, marks, resting: live && !zoom ? 'latest' : 'mean' }));
  }, [charts, zoom, wallSeconds, live, actions, findings]);
}
