// A farm's tasks by worker. However many there were, a lane has a few hundred spans at most.
import { extendLane, isActive, type Job, type Lanes, type LanesQuery, type TaskSpan } from '@scansion/protocol';
import type { Reader } from '../store/transaction.ts';
import type { LoggedJob } from './logged-job.ts';
import { checkRange } from './read-chart.ts';
import { readCover, readSpans } from './summaries.ts';

const SPANS_A_LANE = 400;
const MOST_LANES = 64;
const LIVE_SECONDS = 30;

const brief = (seconds: number) => Math.round(seconds * 1e4) / 1e4;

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
  { sampleLog, job }: LoggedJob,
  window: Omit<Lanes, 'lanes'>,
  bySeconds = Number.MAX_SAFE_INTEGER,
): Promise<Lanes> {
  const { fromSeconds, toSeconds } = window;
  const cellSeconds = Math.max(job.foldedSeconds ?? 0.001, (toSeconds - fromSeconds) / SPANS_A_LANE);
  const cover = await readCover(reader, sampleLog, cellSeconds, window);
  const isShown = ([, from, to]: TaskSpan) => to > fromSeconds && from < toSeconds && to <= bySeconds;
  const { all } = await readSpans(reader, sampleLog, cover, cellSeconds, isShown);
  const lanes = all.slice(0, MOST_LANES).map((spans, row) => {
    const lane: TaskSpan[] = [];
    for (const [, from, to, finished, busy] of spans.sort((a, b) => a[1] - b[1])) {
      extendLane(lane, [row, brief(from), brief(to), finished, brief(busy)]);
    }
    return lane;
  });
  return { ...window, lanes };
}
