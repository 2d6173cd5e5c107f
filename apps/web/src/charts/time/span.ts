// The stretch of a job's time that the charts show.

export interface Span {
  fromSeconds: number;
  toSeconds: number;
}

const NARROWEST_SECONDS = 4;
const LATEST_SECONDS = 1e9;

/** The zoom that an address asks for. Nonsense is no zoom. */
export function parseZoom(from: string | null, to: string | null): Span | undefined {
  if (!from || !to) return undefined;
  const [fromSeconds, toSeconds] = [Number(from), Number(to)];
  return fromSeconds >= 0 && toSeconds > fromSeconds && toSeconds <= LATEST_SECONDS
    ? { fromSeconds, toSeconds }
    : undefined;
}

/** Whole seconds around two moments in either order, and never too few to draw. */
export function spanBetween(a: number, b: number): Span {
  const margin = Math.max(0, NARROWEST_SECONDS - Math.abs(a - b)) / 2;
  const fromSeconds = Math.max(0, Math.floor(Math.min(a, b) - margin));
  return { fromSeconds, toSeconds: Math.max(fromSeconds + NARROWEST_SECONDS, Math.ceil(Math.max(a, b) + margin)) };
}

/** Half of a span, as nearly centred on a moment as fits within it. */
export function halve({ fromSeconds, toSeconds }: Span, aroundSeconds: number): Span {
  const half = (toSeconds - fromSeconds) / 2;
  const start = Math.min(Math.max(fromSeconds, aroundSeconds - half / 2), toSeconds - half);
  return spanBetween(start, start + half);
}

export function shareOf({ fromSeconds, toSeconds }: Span, seconds: number): number {
  return (seconds - fromSeconds) / (toSeconds - fromSeconds);
}

export function momentOf({ fromSeconds, toSeconds }: Span, share: number): number {
  return fromSeconds + Math.min(1, Math.max(0, share)) * (toSeconds - fromSeconds);
}

/** Where the time between two moments lies across a plot, cut to its edges. */
export function stretch(span: Span, a: number, b: number): { left: string; right: string } {
  const percent = (seconds: number) => 100 * Math.min(1, Math.max(0, shareOf(span, seconds)));
  return { left: `${percent(Math.min(a, b))}%`, right: `${100 - percent(Math.max(a, b))}%` };
}
