// A chart's buckets are aligned to multiples of their width, so a delta fits the snapshot before it.
import { type Chart, type ChartQuery, LIMITS, Refusal } from '@scansion/protocol';
import { marks, type Reader } from './database.ts';

export interface ChartWindow {
  bucketSeconds: number;
  fromSeconds: number;
  /** The end of the last bucket, which is not part of it. */
  untilSeconds: number;
}

export function checkRange({ fromSeconds = 0, toSeconds }: ChartQuery): void {
  if (toSeconds !== undefined && toSeconds < fromSeconds) {
    throw new Refusal('bad-input', `toSeconds (${toSeconds}) is before fromSeconds (${fromSeconds}). Swap them.`);
  }
}

export function chartWindow(
  { fromSeconds = 0, toSeconds }: ChartQuery,
  wallSeconds: number,
  mostBuckets: number = LIMITS.chartBuckets,
): ChartWindow {
  checkRange({ fromSeconds, toSeconds });
  const lastSecond = Math.ceil(Math.min(toSeconds ?? wallSeconds, wallSeconds));
  for (let width = 1; ; width *= 2) {
    const [first, last] = [Math.floor(fromSeconds / width), Math.floor(lastSecond / width)];
    if (last - first >= mostBuckets) continue;
    return { bucketSeconds: width, fromSeconds: first * width, untilSeconds: (last + 1) * width };
  }
}

interface Row {
  metric: string;
  focus: string;
  atSeconds: number;
  min: number;
  mean: number;
  max: number;
}

export async function readChart(
  reader: Reader,
  jobKey: number,
  foci: string[],
  { bucketSeconds, fromSeconds, untilSeconds }: ChartWindow,
  sinceSeconds = 0,
): Promise<Chart> {
  const firstSecond = Math.max(fromSeconds, sinceSeconds);
  // Samples fall near whole seconds of their starter's clock, on either side. Flooring would leave false gaps.
  const rows = await reader.read<Row>(
    `SELECT metric, focus, floor(second / ?::DOUBLE) * ?::DOUBLE AS atSeconds,
            min(value) AS min, avg(value) AS mean, max(value) AS max
     FROM (SELECT metric, focus, value, round(at_seconds - offset_seconds) + floor(offset_seconds) AS second
           FROM samples JOIN series USING (job_key, series_key) JOIN starters USING (job_key, starter_key)
           WHERE job_key = ? AND at_seconds >= ? AND at_seconds <= ? AND focus IN (${marks(foci)}))
     WHERE second >= ? AND second < ?
     GROUP BY ALL ORDER BY focus, metric, atSeconds`,
    [bucketSeconds, bucketSeconds, jobKey, firstSecond - 1, untilSeconds + 1, ...foci, firstSecond, untilSeconds],
  );
  const series: Chart['series'] = [];
  for (const { metric, focus, atSeconds, min, mean, max } of rows) {
    const last = series.at(-1);
    // The rounding of a sum can put a mean just outside its range.
    const within = Math.min(max, Math.max(min, mean));
    if (last?.metric === metric && last.focus === focus) last.buckets.push([atSeconds, min, within, max]);
    else series.push({ metric, focus, buckets: [[atSeconds, min, within, max]] });
  }
  return { bucketSeconds, sinceSeconds, series };
}
