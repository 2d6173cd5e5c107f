// Each finding of two runs, beside the same one in the other run if that had it.
import { type ComparedFinding, type Finding, type Job, patternFocus, programOf } from '@scansion/protocol';

/** A finding's cost has changed if it moves by more than both. */
const COST_GAP = { share: 0.2, seconds: 1 };
const CHANGES: ComparedFinding['change'][] = ['new', 'costlier', 'gone', 'cheaper', 'same'];

/** A program, a stage, a rank or a function is the same in another run. A host or a pid is not. */
const subjectOf = ({ focus }: Finding) => programOf(focus).replace(/^\/Machine\/[^/]*/, '');
const kindOf = (finding: Finding) => subjectOf(finding).split('/').slice(0, -1).join('/');
const isPart = ({ focus }: Finding) => focus.startsWith(patternFocus(''));

/** In order, the ways in which two findings of one id are the same. The search may have narrowed one further. */
const MATCHES: ((a: Finding, b: Finding) => boolean)[] = [
  (a, b) => a.focus === b.focus,
  (a, b) => subjectOf(a) === subjectOf(b),
  (a, b) => !isPart(a) && !isPart(b) && (!subjectOf(a) || !subjectOf(b) || kindOf(a) !== kindOf(b)),
];

function changeOf(inA: Finding, inB: Finding): ComparedFinding['change'] {
  const moreSeconds = inB.lostSeconds - inA.lostSeconds;
  const isSmall = Math.abs(moreSeconds) <= Math.max(COST_GAP.seconds, COST_GAP.share * inA.lostSeconds);
  if (isSmall || inB.severity === 'info') return 'same';
  return moreSeconds > 0 ? 'costlier' : 'cheaper';
}

/** Every finding of either run is in exactly one row. What got worse comes first. */
export function compareFindings(a: Pick<Job, 'findings'>, b: Pick<Job, 'findings'>): ComparedFinding[] {
  const costliestFirst = (findings: Finding[]) =>
    findings.toSorted((one, other) => other.lostSeconds - one.lostSeconds);
  const [ofA, ofB] = [costliestFirst(a.findings), costliestFirst(b.findings)];
  const unpaired = new Set(ofA);
  const partners = new Map<Finding, Finding>();
  for (const isSame of MATCHES) {
    for (const inB of ofB.filter((finding) => !partners.has(finding))) {
      const inA = [...unpaired].find((each) => each.id === inB.id && isSame(each, inB));
      if (inA && unpaired.delete(inA)) partners.set(inB, inA);
    }
  }
  const named = ({ id, focus, severity, summary, redactedSummary }: Finding) => ({
    id,
    focus,
    severity,
    summary,
    redactedSummary,
  });
  const rows = [
    ...ofB.map((inB): ComparedFinding => {
      const inA = partners.get(inB);
      return {
        ...named(inB),
        change: inA ? changeOf(inA, inB) : 'new',
        a: inA?.lostSeconds ?? null,
        b: inB.lostSeconds,
      };
    }),
    ...[...unpaired].map((inA): ComparedFinding => ({ ...named(inA), change: 'gone', a: inA.lostSeconds, b: null })),
  ];
  return rows.sort((one, other) => CHANGES.indexOf(one.change) - CHANGES.indexOf(other.change));
}
