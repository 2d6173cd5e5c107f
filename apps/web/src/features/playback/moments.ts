// Playback stops at the whole seconds of the job's stopwatch.
import { isActive, type Job } from '@scansion/protocol';
import type { Marks } from '../../charts/time/marks.ts';

export const SPEEDS = [1, 2, 4, 16, 64];
const LATEST_SECOND = 1e9 - 1;

/** The second that an address asks for. Nonsense is no playback. */
export function parseSecond(text: string | null): number | undefined {
  const seconds = Number(text?.trim() || Number.NaN);
  return seconds >= 0 ? Math.min(LATEST_SECOND, Math.round(seconds)) : undefined;
}

export function parseSpeed(text: string | null): number {
  return SPEEDS.find((speed) => speed === Number(text)) ?? 1;
}

/** A stopwatch rounds, and so do the charts: 0:05 takes in the sample of 5.002 s, and the action that is dated 0:05. */
export function endOfSecond(second: number): number {
  return second + 0.499;
}

/** For an ended job, the first second that shows its end. */
export function lastSecondOf(job: Job): number {
  const { wallSeconds } = job.totals;
  if (isActive(job)) return Math.round(wallSeconds);
  return Math.ceil(Math.max(wallSeconds, job.actions.at(-1)?.atSeconds ?? 0) - endOfSecond(0));
}

/** The seconds at which a finding began or an action was taken, in order. */
export function markedSeconds({ actions, findings }: Marks): number[] {
  const times = [...actions.map(({ atSeconds }) => atSeconds), ...findings.map(({ fromSeconds }) => fromSeconds)];
  return [...new Set(times.map((seconds) => Math.ceil(seconds - endOfSecond(0)) || 0))].sort((a, b) => a - b);
}
