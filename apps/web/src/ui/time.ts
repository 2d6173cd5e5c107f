import { formatSeconds } from '@scansion/protocol';

/** A moment of a job as a stopwatch shows it: "0:07", "1:02:03". */
export function formatMoment(seconds: number): string {
  const whole = Math.max(0, Math.round(seconds));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor((whole % 3600) / 60)];
  const pad = (value: number) => String(value).padStart(2, '0');
  return `${hours > 0 ? `${hours}:${pad(minutes)}` : minutes}:${pad(whole % 60)}`;
}

/** Coarser as it gets older, so that a list of old jobs does not tick. */
export function formatAgo(seconds: number): string {
  if (seconds < 1) return 'just now';
  if (seconds < 60) return `${formatSeconds(Math.floor(seconds))} ago`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ago`;
  if (seconds < 48 * 3600) return `${Math.floor(seconds / 3600)} h ago`;
  return `${Math.floor(seconds / 86_400)} d ago`;
}

export function formatLasting(seconds: number): string {
  return `for ${formatAgo(Math.max(1, seconds)).replace(' ago', '')}`;
}
