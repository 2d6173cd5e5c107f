// What is stored of a job's analysis, and how an earlier version of it is read.
import type { Finding } from '@scansion/protocol';
import type { StarterState } from './starter-state.ts';
import type { TunerState } from './tuner/tuner.ts';

/** Plain JSON. Opaque to the caller. */
export interface SavedAnalysis {
  version: 1 | 2;
  atSeconds: number;
  ended: boolean;
  findings: Finding[];
  advice: string | null;
  memoryAdvice?: string | null;
  starters: StarterState[];
  tuner: TunerState;
}

/** Version 1 has no redacted sentences. One that names a file ends with it, in these words. */
const FILE_CLAUSE = /, most of all on [/…].*/s;

type Worded = Partial<Pick<Finding, 'summary' | 'latestSummary' | 'redactedSummary' | 'redactedLatestSummary'>>;

function addRedacted(worded: Worded): void {
  const { summary = '', latestSummary = '' } = worded;
  if (FILE_CLAUSE.test(summary)) worded.redactedSummary = summary.replace(FILE_CLAUSE, '.');
  if (FILE_CLAUSE.test(latestSummary)) worded.redactedLatestSummary = latestSummary.replace(FILE_CLAUSE, '.');
}

/** A copy, in the present version. */
export function upgraded(saved: SavedAnalysis): SavedAnalysis {
  const state = structuredClone(saved);
  if (state.version === 1) {
    for (const finding of state.findings) for (const worded of [finding, ...finding.spans]) addRedacted(worded);
    for (const { search } of state.starters) for (const claim of search?.claims ?? []) addRedacted(claim);
  }
  return { ...state, version: 2 };
}
