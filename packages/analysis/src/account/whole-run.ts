// The findings of a run that has ended, by what each cost the whole of it.
import {
  type Finding,
  formatSeconds,
  GPU_BOUND,
  hostFocus,
  MATTERING_SHARE,
  programFocus,
  USEFUL_FINDING,
} from '@scansion/protocol';
import { idleCores } from '../hypotheses/idle-cores/index.ts';
import { hypothesisOf } from '../hypotheses/index.ts';
import { sum } from '../sum.ts';
import type { stepsOf } from './account.ts';
import { lengthOf } from './steps.ts';

/** Information outranks a fault only with this much of the run lost outside every fault. */
const OUTRANKING_SHARE = 0.25;
const LAST_SAMPLE_SECONDS = 0.3;
/** Puts a cause just before its symptom. */
const AHEAD = 1e-6;

type Timed = Pick<Finding, 'spans'>;

const isFault = ({ severity }: Finding) => severity !== 'info';
const heldSecondsOf = ({ spans }: Timed) =>
  sum(spans, ({ fromSeconds, toSeconds }) => (toSeconds ?? fromSeconds) - fromSeconds);

/** The share of one's time in which the other held too. */
function overlapOf(one: Timed, other: Timed): number {
  const seconds = sum(one.spans, (a) =>
    sum(other.spans, (b) =>
      Math.max(0, Math.min(a.toSeconds ?? 0, b.toSeconds ?? 0) - Math.max(a.fromSeconds, b.fromSeconds)),
    ),
  );
  return seconds / heldSecondsOf(one) || 0;
}

const coveredShareOf = (one: Timed, faults: readonly Finding[]) =>
  Math.min(
    1,
    sum(faults, (fault) => overlapOf(one, fault)),
  );

/** A wait is no fault by itself, but it is a loss of a run that also works. */
function waitsOf(
  steps: ReturnType<typeof stepsOf>,
  findings: readonly Finding[],
  host: string,
  wallSeconds: number,
): Finding[] {
  const waits = steps.filter(({ use }) => use === 'waiting');
  if (waits.length === steps.length) return [];
  return [...new Set(waits.map(({ program }) => program))].flatMap((program): Finding[] => {
    const spans = waits
      .filter((step) => step.program === program)
      .map(({ fromSeconds, toSeconds }) => ({ fromSeconds, toSeconds }));
    const lostSeconds = sum(spans, lengthOf);
    if (lostSeconds < MATTERING_SHARE * wallSeconds || coveredShareOf({ spans }, findings.filter(isFault)) > 0.5)
      return [];
    const own = programFocus(host, program);
    const focus = findings.some(({ id, focus }) => id === idleCores.id && focus.startsWith(own))
      ? hostFocus(host)
      : own;
    const summary = `${program} waits for ${formatSeconds(lostSeconds)}, with every core idle.`;
    return [
      { id: idleCores.id, focus, severity: 'info', summary, cost: 1, lostSeconds, spans, evidence: [], proposal: null },
    ];
  });
}

export function concludeRun(
  held: readonly Finding[],
  steps: ReturnType<typeof stepsOf>,
  host: string,
  wallSeconds: number,
): Finding[] {
  const isSlight = (finding: Finding) => {
    if (finding.rule !== undefined || finding.severity !== 'warning') return false;
    const endSeconds = finding.spans.at(-1)?.toSeconds ?? 0;
    // A danger that passed is none.
    if (hypothesisOf(finding.id)?.isRisk && endSeconds > (1 - MATTERING_SHARE) * wallSeconds) return false;
    return finding.lostSeconds < MATTERING_SHARE * wallSeconds;
  };
  // A run that was lost may end twice.
  const own = held.filter(({ id, evidence }) => id !== idleCores.id || evidence.length > 0);
  const isOfWholeRun = ({ id, rule }: Finding) => rule === undefined && hypothesisOf(id)?.isOfWholeRun === true;
  const judged = own.flatMap((finding): Finding | [] => {
    if (!isOfWholeRun(finding)) return isSlight(finding) ? { ...finding, severity: 'info' } : finding;
    return (finding.spans.at(-1)?.toSeconds ?? 0) >= wallSeconds - LAST_SAMPLE_SECONDS
      ? { ...finding, severity: 'warning' }
      : [];
  });
  const faults = judged.filter(isFault);
  const lossOf = (finding: Finding) => {
    if (finding.id === USEFUL_FINDING) return -2;
    // It comes after every loss that matters, and before the slight ones.
    if (finding.id === GPU_BOUND) return heldSecondsOf(finding) >= OUTRANKING_SHARE * wallSeconds ? 0 : -1;
    if (isOfWholeRun(finding)) return wallSeconds;
    if (isFault(finding)) return finding.lostSeconds + (finding.severity === 'critical' ? wallSeconds : 0);
    const seconds = finding.lostSeconds * (1 - coveredShareOf(finding, faults));
    return seconds >= OUTRANKING_SHARE * wallSeconds ? seconds : -1 / (1 + seconds);
  };
  const ranked = [...judged, ...waitsOf(steps, judged, host, wallSeconds)].map((finding) => ({
    finding,
    loss: lossOf(finding),
  }));
  // Twice, for a cause of a cause.
  for (const cause of [...ranked, ...ranked].filter(({ finding }) => finding.explains && isFault(finding))) {
    for (const { finding, loss } of ranked) {
      const isSymptom = cause.finding.explains?.includes(finding.id) && overlapOf(finding, cause.finding) > 0.5;
      if (isSymptom) cause.loss = Math.max(cause.loss, loss + AHEAD);
    }
  }
  return ranked.sort((a, b) => b.loss - a.loss).map(({ finding }) => finding);
}
