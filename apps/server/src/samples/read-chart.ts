// A chart's buckets are aligned to multiples of their width, so a delta fits the snapshot before it.
import { addsUp, type Bucket, type Chart, type ChartQuery, type Job, LIMITS, Refusal } from '@scansion/protocol';
import type { Reader } from '../store/transaction.ts';
import type { Tally } from './buckets.ts';
import type { LoggedJob } from './logged-job.ts';
import { keysOf, seriesOf } from './read-log.ts';
import { readBuckets, readCover } from './summaries.ts';
import { addZeros, impliedZerosOf } from './zeros.ts';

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
  { totals: { wallSeconds }, foldedSeconds }: Job,
  mostBuckets: number = LIMITS.chartBuckets,
): ChartWindow {
  checkRange({ fromSeconds, toSeconds });
  const lastSecond = Math.ceil(Math.min(toSeconds ?? wallSeconds, wallSeconds));
  for (let width = foldedSeconds ?? 1; ; width *= 2) {
    const [first, last] = [Math.floor(fromSeconds / width), Math.floor(lastSecond / width)];
    if (last - first >= mostBuckets) continue;
    return { bucketSeconds: width, fromSeconds: first * width, untilSeconds: (last + 1) * width };
  }
}

function join(tallies: Tally[]): Tally[] {
  const byTime = new Map<number, Tally>();
  for (const tally of tallies) {
    const { atSeconds, min, sum, max, count } = tally;
    const known = byTime.get(atSeconds);
    const both = known && { min: Math.min(min, known.min), max: Math.max(max, known.max) };
    byTime.set(atSeconds, both ? { atSeconds, ...both, sum: sum + known.sum, count: count + known.count } : tally);
  }
  return [...byTime.values()];
}

/** Starters that share a host each report their own part of an amount, and the same share or host's figure. */
function combine(byStarter: Tally[][], isSummed: boolean): Tally[] {
  if (!isSummed || byStarter.length === 1) return join(byStarter.flat());
  const totals = new Map<number, Tally>();
  for (const { atSeconds, min, sum, max, count } of byStarter.flatMap(join)) {
    const total = totals.get(atSeconds) ?? { min: 0, sum: 0, max: 0, count: 1 };
    const most = Math.max(total.count, count);
    totals.set(atSeconds, {
      atSeconds,
      min: total.min + min,
      sum: (total.sum / total.count + sum / count) * most,
      max: total.max + max,
      count: most,
    });
  }
  return [...totals.values()];
}

/** The rounding of a sum can put a mean just outside its range. */
const bucketOf = ({ atSeconds, min, sum, max, count }: Tally): Bucket => [
  atSeconds,
  min,
  Math.min(max, Math.max(min, sum / count)),
  max,
];

const inOrder = (a: string, b: string) => Number(a > b) - Number(a < b);

export async function readChart(
  reader: Reader,
  { sampleLog, offsets, job }: LoggedJob,
  foci: string[],
  { bucketSeconds, fromSeconds, untilSeconds }: ChartWindow,
  sinceSeconds = 0,
): Promise<Chart> {
  const firstSecond = Math.max(fromSeconds, sinceSeconds);
  const names = await seriesOf(reader, sampleLog);
  const wanted = keysOf(names, ({ focus }) => foci.includes(focus));
  const cover = await readCover(reader, sampleLog, bucketSeconds, {
    fromSeconds: firstSecond - 1,
    toSeconds: untilSeconds + 2,
  });
  const { bySeries } = await readBuckets(reader, sampleLog, cover, { bucketSeconds, offsets, wanted });
  addZeros(bySeries, impliedZerosOf(names.filter(({ key }) => wanted.has(key))));
  // The starters of a job's attempts follow each other.
  const areSideBySide = (job.submission?.attempts.length ?? 0) <= 1;
  const series = [...bySeries].flatMap(([key, byStarter]) => {
    const { metric = '', focus = '' } = names[key] ?? {};
    const tallies = combine([...byStarter.values()], areSideBySide && addsUp(metric))
      .filter(({ atSeconds }) => atSeconds >= firstSecond && atSeconds < untilSeconds)
      .sort((a, b) => a.atSeconds - b.atSeconds);
    const weights = tallies
      .filter(({ count }) => count !== bucketSeconds)
      .map(({ atSeconds, count }): [number, number] => [atSeconds, count / bucketSeconds]);
    return tallies.length > 0
      ? { metric, focus, buckets: tallies.map(bucketOf), ...(weights.length > 0 && { weights }) }
      : [];
  });
  series.sort((a, b) => inOrder(a.focus, b.focus) || inOrder(a.metric, b.metric));
  return { bucketSeconds, sinceSeconds, series };
}
