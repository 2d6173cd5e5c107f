// A rule goes pending, firing and resolved on sample time. It is slow both to start and to stop, so it cannot flicker.
import type { Diagnosis, Rule } from './rule.ts';

/** How long a firing rule must be false before it resolves, or want another value before its proposal changes. */
const HOLD_SECONDS = 2;
/** Samples come about, and not exactly, a second apart. */
const JITTER_SECONDS = 0.1;

/** Of all the samples at which a rule has been true since it began to be. */
export interface RuleSpan {
  samples: number;
  /** By variable. */
  means: Record<string, number>;
  summary: string;
}

/** A rule that is neither pending nor firing has no state. */
export interface RuleState {
  id: string;
  /** Tells the rule's versions apart. An edited rule starts afresh, and the others keep their state. */
  stamp: string;
  firing: boolean;
  sinceSeconds: number;
  lastTrueSeconds: number;
  diagnosis: Diagnosis;
  /** When the rule last asked for the value that `diagnosis` proposes. */
  proposedSeconds: number;
  span?: RuleSpan | undefined;
}

export function advance(
  { id, stamp, forSeconds }: Rule,
  previous: RuleState | undefined,
  diagnosis: Diagnosis | null,
  atSeconds: number,
): RuleState | undefined {
  // A finding about another part is another finding.
  const state =
    previous?.stamp !== stamp || (diagnosis && diagnosis.part !== previous.diagnosis.part) ? undefined : previous;
  const held = (seconds: number) => atSeconds - seconds <= HOLD_SECONDS + JITTER_SECONDS;
  if (!diagnosis) return state?.firing && held(state.lastTrueSeconds) ? state : undefined;
  if (state?.firing && state.diagnosis.proposal?.value !== diagnosis.proposal?.value && held(state.proposedSeconds)) {
    return { ...state, lastTrueSeconds: atSeconds };
  }
  const sinceSeconds = state?.sinceSeconds ?? atSeconds;
  const firing = atSeconds - sinceSeconds >= forSeconds - JITTER_SECONDS;
  return { id, stamp, firing, sinceSeconds, lastTrueSeconds: atSeconds, diagnosis, proposedSeconds: atSeconds };
}
