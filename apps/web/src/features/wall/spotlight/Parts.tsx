// A bar for each stage or rank, with the one that the others wait for lit.
import { format, type Job, patternFocus, usefulShareOf } from '@scansion/protocol';
import { useSeriesByFocus } from '../../../live/useSeries.ts';
import { Bars } from './Bars.tsx';
import { meanOfLast, stepBefore } from './trace.ts';

const MOST_PARTS = 5;
/** A connection may watch only so many topics. */
const MOST_STAGES_READ = 16;
const RECENT_SAMPLES = 5;

function Shares({ caption, parts }: { caption: string; parts: { name: string; share: number | undefined }[] }) {
  const ranked = parts.toSorted((a, b) => (b.share ?? 0) - (a.share ?? 0));
  // Of too many, the busiest and the least busy.
  const shown = parts.filter((part) => ranked.indexOf(part) < MOST_PARTS - 1 || part === ranked.at(-1));
  const bars = shown.map(({ name, share }) => {
    const isLit = name === ranked[0]?.name && share !== undefined;
    const colour = isLit ? ('state-running' as const) : ('state-idle' as const);
    return { name, share: share ?? 0, words: format(share, 'share'), colour, isLit };
  });
  return (
    <Bars
      caption={shown.length < parts.length ? `${caption} (${shown.length} of ${parts.length})` : caption}
      bars={bars}
    />
  );
}

export function Stages({ job }: { job: Job }) {
  const stages = job.stages.slice(0, MOST_STAGES_READ);
  const fromSeconds = stepBefore(job.totals.wallSeconds - RECENT_SAMPLES);
  const series = useSeriesByFocus(
    stages.map((stage) => ({ kind: 'chart', job: job.id, focus: patternFocus(stage), fromSeconds })),
  );
  const parts = stages.map((name) => {
    const mean = (metric: string) => meanOfLast(series[patternFocus(name)]?.buffer.sum([metric]) ?? [], RECENT_SAMPLES);
    const [busy, workers] = [mean('farm.busyWorkers'), mean('farm.workers')];
    return { name, share: busy === undefined || !workers ? undefined : Math.min(1, busy / workers) };
  });
  return <Shares caption="How busy each stage is" parts={parts} />;
}

export function Ranks({ job }: { job: Job }) {
  const parts = job.ranks.map((rank) => ({ name: `rank-${rank.rank}`, share: usefulShareOf(rank) ?? undefined }));
  return <Shares caption="Time that each rank computes" parts={parts} />;
}
