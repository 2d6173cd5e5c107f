// A farm's tasks by worker. However many there were, a lane has a few hundred spans at most.
import { extendLane, isActive, type Job, type Lanes, type LanesQuery, type TaskSpan } from '@scansion/protocol';
import type { Reader } from './database.ts';
import { checkRange } from './read-chart.ts';

const SPANS_A_LANE = 400;
const MOST_LANES = 64;
const LIVE_SECONDS = 30;

export function lanesWindow(query: LanesQuery, job: Job): Omit<Lanes, 'lanes'> {
  checkRange(query);
  const { wallSeconds } = job.totals;
  const isLive = isActive(job) && query.fromSeconds === undefined && query.toSeconds === undefined;
  if (!isLive) return { fromSeconds: query.fromSeconds ?? 0, toSeconds: query.toSeconds ?? wallSeconds };
  const toSeconds = Math.max(LIVE_SECONDS / 2, Math.floor(wallSeconds));
  return { fromSeconds: Math.max(0, toSeconds - LIVE_SECONDS), toSeconds };
}

/** A span that ended after `bySeconds` is left out. */
export async function readLanes(
  reader: Reader,
  jobKey: number,
  window: Omit<Lanes, 'lanes'>,
  bySeconds = Number.MAX_SAFE_INTEGER,
): Promise<Lanes> {
  const { fromSeconds, toSeconds } = window;
  const rows = await reader.read<{ row: number; first: number; last: number; finished: number; busy: number }>(
    `SELECT (dense_rank() OVER (ORDER BY starter_key, lane) - 1)::INTEGER AS row,
            round(min(from_seconds), 4) AS first, round(max(to_seconds), 4) AS last,
            sum(finished) AS finished, round(sum(busy_seconds), 4) AS busy
     FROM spans WHERE job_key = ? AND to_seconds > ? AND from_seconds < ? AND to_seconds <= ?
     GROUP BY starter_key, lane, floor(from_seconds / ?::DOUBLE) QUALIFY row < ? ORDER BY row, first`,
    [jobKey, fromSeconds, toSeconds, bySeconds, Math.max(0.001, (toSeconds - fromSeconds) / SPANS_A_LANE), MOST_LANES],
  );
  const lanes: TaskSpan[][] = [];
  for (const { row, first, last, finished, busy } of rows) {
    const lane = lanes[row] ?? [];
    lanes[row] = lane;
    extendLane(lane, [row, first, last, finished, busy]);
  }
  return { ...window, lanes };
}
