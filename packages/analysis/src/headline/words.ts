// What the sentences about a running and an ended job share. They claim only what was measured.
import {
  type Account,
  type Action,
  type Finding,
  format,
  type JobSummary,
  NOTABLY_UNKNOWN,
  SAMPLING_ADVICE,
  type SamplingObstacle,
} from '@scansion/protocol';
import type { StarterAnalysis } from '../starter-analysis.ts';

export type Headline = JobSummary['headline'];

export const STARTING_SECONDS = 1.9;
export const ASLEEP_CORES = 0.1;
/** Praise needs this share of the cores that a job was given to be shown useful. */
const WELL_USED_SHARE = 0.75;

export const info = (text: string): Headline => ({ text, tone: 'info' });
export const oneDecimal = (value: number) => Number(value.toFixed(value < ASLEEP_CORES ? 2 : 1));
export const changeOf = ({ knob, from, to }: Pick<Action, 'knob' | 'from' | 'to'>) => `${knob} from ${from} to ${to}`;

export const isWellUsed = ({ shares }: Account) => shares.useful >= WELL_USED_SHARE;

export const obstacleOf = (starters: readonly StarterAnalysis[]) =>
  starters.map(({ state }) => state.samplingObstacle).find(Boolean) ?? null;

/** Says what the finding says of the last few seconds or, once it has ceased, of its longest span. */
export function quoting(finding: Finding, tone: Headline['tone'], opening = ''): Headline {
  const { id, focus, summary, latestSummary } = finding;
  const headline = { text: opening + (latestSummary ?? summary), tone, finding: { id, focus } };
  const redacted = latestSummary === undefined ? finding.redactedSummary : finding.redactedLatestSummary;
  return redacted ? { ...headline, redactedText: opening + redacted } : headline;
}

export type Sentence = string | Pick<Headline, 'text' | 'redactedText'> | false | undefined;

export function followedBy(headline: Headline, ...sentences: Sentence[]): Headline {
  const parts = [headline, ...sentences].flatMap((each) =>
    typeof each === 'string' ? { text: each } : each || [],
  ) as Headline[];
  const text = parts.map((part) => part.text).join(' ');
  const redactedText = parts.map((part) => part.redactedText ?? part.text).join(' ');
  return { ...headline, text, ...(redactedText !== text && { redactedText }) };
}

/** Undefined if little is unknown. */
export function explainUnknown(
  { shares: { unknown }, coreSeconds }: Account,
  obstacle: SamplingObstacle | null,
): string | undefined {
  if (!obstacle || coreSeconds === 0 || unknown < NOTABLY_UNKNOWN) return undefined;
  const { cause, cure } = SAMPLING_ADVICE[obstacle];
  return `Whether ${format(unknown, 'share')} of its cores' time is useful is unknown: ${cause}. This would show it: ${cure}.`;
}
