// Every finding that has held during a job. One holds while a rule or the search claims it on any starter.

import { type Finding, programOf, type Severity, stillHolds, syncFocus, USEFUL_FINDING } from '@scansion/protocol';
import { closed, reopened } from './finding-spans.ts';
import { hypothesisOf } from './hypotheses/index.ts';

const MAX_FINDINGS = 100;
/** The top finding keeps its place until another costs this much more, so that the page's sentence is steady. */
const LEAD_TO_OVERTAKE = 0.05;
const RANKS: Record<Severity, number> = { critical: 0, warning: 1, info: 2 };

/** What holds at this moment. Its cost is the present one, and its sentence and evidence are of the time since it began. */
export interface Claim extends Omit<Finding, 'spans' | 'lostSeconds' | 'explains'> {
  sinceSeconds: number;
  /** The ids of the findings that are its symptoms. It is charged with their cost, and ranks above them. */
  explains: readonly string[];
}

type Subject = Pick<Finding, 'id' | 'focus'>;

const isCall = ({ focus }: Subject) => focus.startsWith(syncFocus(''));
/** The search may narrow a finding to a process, a thread or an MPI call, and it is still the same finding. */
const isSame = (a: Subject, b: Subject) =>
  a.id === b.id && (programOf(a.focus) === programOf(b.focus) || isCall(a) || isCall(b));
/** Of the information, that on a GPU comes first, and useful work on the CPU last. */
const rankOf = ({ id, severity }: Finding) =>
  RANKS[severity] +
  Number(id === USEFUL_FINDING) -
  Number(hypothesisOf(id)?.isOfGpu === true && severity === 'info') / 2;
const bySeverity = (a: Finding, b: Finding) => rankOf(a) - rankOf(b);

/** Gives the first of these that is about the same thing. */
function indexOf<Each extends Subject>(all: readonly Each[]): (subject: Subject) => Each | undefined {
  const byId = new Map<string, Each[]>();
  for (const each of all) if (!byId.get(each.id)?.push(each)) byId.set(each.id, [each]);
  return (subject) => byId.get(subject.id)?.find((each) => each.focus === subject.focus || isSame(each, subject));
}

function held(claim: Claim, known: Finding | undefined, fromSeconds: number, toSeconds: number): Finding {
  const { id, rule, focus, summary, latestSummary, evidence, proposal, sinceSeconds } = claim;
  const goesOn = known !== undefined && stillHolds(known);
  // A danger that the search has seen does not pass while its cause holds.
  const isGraver = goesOn && rule === undefined && RANKS[known.severity] < RANKS[claim.severity];
  const severity = isGraver ? known.severity : claim.severity;
  const start = goesOn ? fromSeconds : Math.max(sinceSeconds, known?.spans.at(-1)?.toSeconds ?? 0);
  const spans = goesOn ? known.spans : reopened(known, start);
  const seconds = Math.max(0, toSeconds - start);
  const lostSeconds = (known?.lostSeconds ?? 0) + claim.cost * seconds;
  const heldSeconds = seconds + (known?.cost ? known.lostSeconds / known.cost : 0);
  const cost = heldSeconds > 0 ? lostSeconds / heldSeconds : claim.cost;
  const finding: Finding = { id, focus, severity, summary, evidence, proposal, cost, spans, lostSeconds };
  if (rule !== undefined) finding.rule = rule;
  if (claim.kind) finding.kind = claim.kind;
  if (claim.place) finding.place = claim.place;
  if (known?.explains) finding.explains = known.explains;
  if (latestSummary !== undefined) finding.latestSummary = latestSummary;
  if (claim.redactedSummary) finding.redactedSummary = claim.redactedSummary;
  if (claim.redactedLatestSummary) finding.redactedLatestSummary = claim.redactedLatestSummary;
  return finding;
}

/**
 * The findings after the time from `fromSeconds` to `toSeconds`. Those that hold come first, by what they cost now;
 * then the rest, by what they have cost. Faults come before information, and useful work last.
 */
export function updateFindings(
  findings: readonly Finding[],
  claims: readonly Claim[],
  fromSeconds: number,
  toSeconds: number,
): Finding[] {
  const [claimed, found] = [indexOf(claims), indexOf(findings)];
  const distinct = claims.filter((claim) => claimed(claim) === claim);
  const [top] = findings.filter(stillHolds);
  const ranked = distinct.map((claim) => {
    const known = found(claim);
    const lead = known && known === top ? LEAD_TO_OVERTAKE : 0;
    return { claim, finding: held(claim, known, fromSeconds, toSeconds), weight: claim.cost + lead, depth: 0 };
  });
  // Twice, for a cause of a cause.
  const causes = ranked.filter(({ claim }) => claim.explains.length > 0);
  for (const cause of [...causes, ...causes]) {
    for (const symptom of ranked.filter(({ claim }) => cause.claim.explains.includes(claim.id))) {
      cause.finding.cost = Math.max(cause.finding.cost, symptom.finding.cost);
      cause.finding.lostSeconds = Math.max(cause.finding.lostSeconds, symptom.finding.lostSeconds);
      cause.finding.explains = [...new Set([...(cause.finding.explains ?? []), symptom.claim.id])];
      cause.weight = Math.max(cause.weight, symptom.weight);
      cause.depth = Math.max(cause.depth, symptom.depth + 1);
    }
  }
  ranked.sort((a, b) => bySeverity(a.finding, b.finding) || b.weight - a.weight || b.depth - a.depth);
  const past = findings.filter((finding) => !claimed(finding));
  past.sort((a, b) => bySeverity(a, b) || b.lostSeconds - a.lostSeconds);
  const all = [...ranked.map(({ finding }) => finding), ...past.map((finding) => closed(finding, fromSeconds))];
  return all.slice(0, MAX_FINDINGS);
}
