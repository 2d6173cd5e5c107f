// The spans of a finding. Each has its own figures. The finding shows those of the span that holds, or else the longest.
import { type Finding, stillHolds } from '@scansion/protocol';

const MAX_SPANS = 50;
/** Older ones, but for the longest, have an empty sentence. */
const WORDED_SPANS = 4;

type Span = Finding['spans'][number];

const secondsOf = ({ fromSeconds, toSeconds }: Span) => (toSeconds ?? fromSeconds) - fromSeconds;
const bare = ({ fromSeconds, toSeconds }: Span): Span => ({ fromSeconds, toSeconds });

/** At the cap two of the oldest become one, so the time that the finding first held is kept, and the longest span. */
function capped(spans: Span[]): Span[] {
  const at = spans.findIndex((span, index) => !span.evidence && !spans[index + 1]?.evidence);
  const [first, second] = spans.slice(at);
  if (spans.length <= MAX_SPANS || !first || !second) return spans;
  return spans.toSpliced(at, 2, { ...second, fromSeconds: first.fromSeconds });
}

/** The spans of a finding that holds again. The longest takes back its sentence and evidence. */
export function reopened(known: Finding | undefined, fromSeconds: number): Span[] {
  if (!known) return [{ fromSeconds, toSeconds: null }];
  const { summary, redactedSummary, evidence } = known;
  const shown = known.spans.findLast((span) => span.summary === undefined);
  const spans = known.spans.map((span, at) => {
    if (span === shown) return { ...span, summary, redactedSummary, evidence };
    return span.summary && at < known.spans.length - WORDED_SPANS
      ? { ...span, summary: '', redactedSummary: undefined }
      : span;
  });
  const last = spans.at(-1);
  if (last?.toSeconds === fromSeconds) return spans.with(-1, { fromSeconds: last.fromSeconds, toSeconds: null });
  return capped([...spans, { fromSeconds, toSeconds: null }]);
}

export function closed(finding: Finding, atSeconds: number): Finding {
  const open = finding.spans.at(-1);
  if (!open || !stillHolds(finding)) return finding;
  const { latestSummary: _, redactedLatestSummary: _redacted, ...past } = finding;
  const last = { ...open, toSeconds: Math.max(open.fromSeconds, atSeconds) };
  const earlier = finding.spans.slice(0, -1);
  const longest = earlier.find(({ evidence }) => evidence);
  if (!longest?.evidence || longest.summary === undefined || secondsOf(longest) <= secondsOf(last)) {
    return { ...past, spans: [...earlier.map(({ evidence: _, ...span }) => span), last] };
  }
  const spans = [
    ...earlier.map((span) => (span === longest ? bare(span) : span)),
    { ...last, summary: past.summary, redactedSummary: past.redactedSummary },
  ];
  const { summary, redactedSummary, evidence } = longest;
  return { ...past, summary, redactedSummary, evidence, spans };
}
