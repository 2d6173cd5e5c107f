import { isActive, type Job } from '@scansion/protocol';
import { useSeries } from '../../live/useSeries.ts';
import { type Readings, readingsOf } from './readings.ts';

/** The window moves in steps this long. It keeps buckets a second wide and few, however old the job is. */
const STEP_SECONDS = 60;
/** Work that has reported nothing for this long is over, though the job may go on. */
const STALE_SECONDS = 5;

export function useReadings(job: Job, focus: string): Readings {
  const { wallSeconds } = job.totals;
  const live = isActive(job);
  const fromSeconds = live ? Math.max(0, Math.floor(wallSeconds / STEP_SECONDS) - 1) * STEP_SECONDS : 0;
  const readings = readingsOf(useSeries({ kind: 'chart', job: job.id, focus, fromSeconds })?.buffer);
  const isOver =
    live && job.connected && !job.paused && !job.stopped && wallSeconds - readings.atSeconds > STALE_SECONDS;
  return isOver ? readingsOf(undefined) : readings;
}
