// Every finding that has held during a job. One holds while its rule fires on any starter.
import { type Finding, type Severity, stillHolds } from '@scansion/protocol';
import type { Firing } from './starter-analysis.ts';

const MAX_FINDINGS = 100;
const MAX_SPANS = 50;
const RANKS: Record<Severity, number> = { critical: 0, warning: 1, info: 2 };

type Spans = Finding['spans'];

const isAbout = (finding: Finding, { rule, focus }: Firing): boolean =>
  finding.id === rule.id && finding.focus === focus;

/** At the cap the two oldest spans become one, so the time that the finding first held is kept. */
function opened(spans: Spans, sinceSeconds: number): Spans {
  const all = [...spans, { fromSeconds: Math.max(sinceSeconds, spans.at(-1)?.toSeconds ?? 0), toSeconds: null }];
  const [first, second, ...rest] = all;
  return first && second && all.length > MAX_SPANS ? [{ ...second, fromSeconds: first.fromSeconds }, ...rest] : all;
}

function closed(finding: Finding, atSeconds: number): Finding {
  const close = ({ fromSeconds, toSeconds }: Spans[number]) => ({
    fromSeconds,
    toSeconds: toSeconds ?? Math.max(fromSeconds, atSeconds),
  });
  return stillHolds(finding) ? { ...finding, spans: finding.spans.map(close) } : finding;
}

/** The findings after this moment: those that hold first, and the most severe first among them. */
export function updateFindings(findings: readonly Finding[], firing: readonly Firing[], atSeconds: number): Finding[] {
  const holding: Finding[] = [];
  for (const one of firing) {
    if (holding.some((finding) => isAbout(finding, one))) continue;
    const { rule, focus, state } = one;
    const known = findings.find((finding) => isAbout(finding, one));
    const spans = known && stillHolds(known) ? known.spans : opened(known?.spans ?? [], state.sinceSeconds);
    const { summary, evidence, proposal } = state.diagnosis;
    holding.push({
      id: rule.id,
      focus,
      severity: rule.severity,
      summary,
      evidence,
      proposal,
      spans,
      cost: 0,
      lostSeconds: 0,
    });
  }
  holding.sort((a, b) => RANKS[a.severity] - RANKS[b.severity]);
  const past = findings.filter((finding) => !firing.some((one) => isAbout(finding, one)));
  return [...holding, ...past.map((finding) => closed(finding, atSeconds))].slice(0, MAX_FINDINGS);
}
