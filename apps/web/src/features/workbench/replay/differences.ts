import type { Replay, ReplayedRule, Stretch } from '@scansion/protocol';
import type { Span } from '../../../charts/time/span.ts';
import { formatMoment } from '../../../ui/time.ts';
import { formatProposal } from '../vocabulary.ts';

export type ReplayedJob = Replay['jobs'][number];

/** What a rule does while it fires. Its wording is left out, since that moves with the job's numbers. */
const adviceOf = ({ proposal }: Stretch) => (proposal ? formatProposal(proposal) : 'fires');

/** Where one stretch ends as the next begins, the moment is the later one's. */
export function stretchAt(stretches: Stretch[], seconds: number): Stretch | undefined {
  return stretches.findLast(({ fromSeconds, toSeconds }) => fromSeconds <= seconds && seconds <= toSeconds);
}

function doingAt({ stretches, samples }: ReplayedRule, seconds: number): string {
  const found = stretchAt(stretches, seconds);
  return found ? adviceOf(found) : samples === 0 ? 'does not run' : 'quiet';
}

export function readingAt({ draft, saved }: ReplayedJob, seconds: number): string {
  return `${formatMoment(seconds)}. Draft: ${doingAt(draft, seconds)}${saved ? `. Saved: ${doingAt(saved, seconds)}` : ''}`;
}

export function edgesOf({ draft, saved }: ReplayedJob): number[] {
  const stretches = [...draft.stretches, ...(saved?.stretches ?? [])];
  return [...new Set(stretches.flatMap(({ fromSeconds, toSeconds }) => [fromSeconds, toSeconds]))].sort(
    (a, b) => a - b,
  );
}

/** When only one of the two fires, or they ask for different things. */
export function differencesOf(job: ReplayedJob): Span[] {
  const { draft, saved } = job;
  if (!saved) return [];
  const differsAt = (seconds: number) => {
    const [mine, theirs] = [stretchAt(draft.stretches, seconds), stretchAt(saved.stretches, seconds)];
    return (mine && adviceOf(mine)) !== (theirs && adviceOf(theirs));
  };
  const spans: Span[] = [];
  function add(fromSeconds: number, toSeconds: number) {
    const last = spans.at(-1);
    if (last?.toSeconds === fromSeconds) last.toSeconds = toSeconds;
    else spans.push({ fromSeconds, toSeconds });
  }
  edgesOf(job).forEach((edge, index, edges) => {
    // A stretch of one sample has no length, and is only its edge.
    if (differsAt(edge)) add(edge, edge);
    const next = edges[index + 1];
    if (next !== undefined && differsAt((edge + next) / 2)) add(edge, next);
  });
  return spans;
}
